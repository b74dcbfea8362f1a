/* When rounds of merges happen, and who may work on one. round.c does the work. */
#include "merge/merge.h"
#include "merge/round.h"
#include "merge/survey.h"
#include "run/clock.h"
#include "run/death.h"
#include "run/process.h"
#include "run/run.h"
#include "shared/fold/journal.h"
#include "space/space.h"

#define LEAST_ROUND_BYTES (2 << 20)
#define MOST_ROUND_BYTES (32 << 20)
#define OVERDUE_ROUNDS 2

#define STEPS_PER_READING 8
#define UNLIMITED 0

/* Only what is handed out makes the trace grow, so that is what brings a round on. */
static uint64_t rounds_due(void)
{
	const struct trace_header *header = run.header;
	uint64_t bytes = header->round_bytes;
	/* Pairs with work(), so that this is never more than what has been taken. */
	uint64_t merged_bytes = __atomic_load_n(&header->merged_bytes, __ATOMIC_ACQUIRE);

	if (header->flags & RUN_KEEP_ALL || survey_is_needless())
		return 0;
	if (bytes < LEAST_ROUND_BYTES)
		bytes = LEAST_ROUND_BYTES;
	return (header->taken_bytes - merged_bytes) /
	       (bytes < MOST_ROUND_BYTES ? bytes : MOST_ROUND_BYTES);
}

/* The log's owner is a lock, which is never waited for. Returns NULL if another has it. */
static struct trace_log *take_log(const struct process *process)
{
	struct trace_log *log = (struct trace_log *)space_shared_table(
		&run.header->merge_log, sizeof(struct trace_log) / WORD_BYTES);
	uint64_t owner = log ? __atomic_load_n(&log->owner, __ATOMIC_RELAXED) : 0;

	/* Pairs with the release in work(). */
	if (!log || (owner && !death_is_certain(owner)) ||
	    !__atomic_compare_exchange_n(&log->owner, &owner, process->reference, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return NULL;
	if (!space_catch_up()) {
		__atomic_store_n(&log->owner, 0, __ATOMIC_RELEASE);
		return NULL;
	}
	journal_undo(&space, log);
	return log;
}

static void drop_round(struct process *process)
{
	round_destroy(process->round);
	process->round = NULL;
}

/* Returns whether the round has come to its end. */
static bool work_on(struct merge_round *round, uint64_t slice_ticks)
{
	uint64_t end_ticks = clock_now() + slice_ticks;

	for (unsigned steps = 1; round_step(round); steps++) {
		if (slice_ticks && steps % STEPS_PER_READING == 0 && clock_now() >= end_ticks) {
			round_pause(round);
			return false;
		}
	}
	return true;
}

/* Two processes that took the log in turn would each make the other begin again. */
static bool should_begin(uint64_t least_due)
{
	const struct trace_header *header = run.header;

	return rounds_due() >= least_due &&
	       (least_due >= OVERDUE_ROUNDS ||
		clock_now() - header->round_paused_ticks > header->moment_ticks);
}

/* Goes on with this process's round, or begins one if at least `least_due` are due. */
static void work(uint64_t least_due, uint64_t slice_ticks)
{
	struct process *process = process_if_registered();
	struct trace_header *header = run.header;

	if (!process || (!process->round && !should_begin(least_due)) || !process_is_own(process))
		return;

	struct trace_log *log = take_log(process);

	if (!log)
		return;
	if (process->round && round_was_overtaken(process->round))
		drop_round(process);
	if (!process->round && should_begin(least_due)) {
		header->surveyed_bytes = header->taken_bytes;
		process->round = round_create(log);
	}
	/* If short slices cannot keep up, the bound on the trace counts for more than that on them.
	 */
	slice_ticks *= 1 + rounds_due() / OVERDUE_ROUNDS;
	if (process->round && work_on(process->round, slice_ticks)) {
		drop_round(process);
		__atomic_store_n(&header->merged_bytes, header->surveyed_bytes, __ATOMIC_RELEASE);
	}
	if (process->round)
		header->round_paused_ticks = clock_now();
	__atomic_store_n(&log->owner, 0, __ATOMIC_RELEASE);
}

void merge_at_new_thread(uint64_t slice_ticks)
{
	work(1, slice_ticks);
}

void merge_at_fold(uint64_t slice_ticks)
{
	work(UINT64_MAX, slice_ticks);
}

void merge_at_exit(void)
{
	work(1, UNLIMITED);
}

void merge_at_start(void)
{
	work(OVERDUE_ROUNDS, UNLIMITED);
}
