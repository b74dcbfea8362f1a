/* When rounds of merges happen, and who may work on one. round.c does the work. */
#include "merge/merge.h"
#include "base/sys.h"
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

#define FIRST_WAIT_MS 50
/* An owner that has shown no work for this long may be stopped, and is not worth waiting for. */
#define STALLED_MOMENTS 4

/* Only what is handed out makes the trace grow, so that is what brings a round on. */
static uint64_t backlog_bytes(void)
{
	const struct trace_header *header = run.header;
	/* Pairs with work(), so that this is never more than what has been taken. */
	uint64_t merged_bytes = __atomic_load_n(&header->merged_bytes, __ATOMIC_ACQUIRE);

	return header->flags & RUN_KEEP_ALL || survey_is_needless()
		       ? 0
		       : header->taken_bytes - merged_bytes;
}

static uint64_t rounds_due(void)
{
	uint64_t bytes = run.header->round_bytes;

	if (bytes < LEAST_ROUND_BYTES)
		bytes = LEAST_ROUND_BYTES;
	return backlog_bytes() / (bytes < MOST_ROUND_BYTES ? bytes : MOST_ROUND_BYTES);
}

static bool was_worked_on_within(unsigned moments)
{
	/* Read before the clock, so that it does not lie ahead of that. */
	uint64_t worked_ticks = __atomic_load_n(&run.header->round_worked_ticks, __ATOMIC_ACQUIRE);

	return clock_now() - worked_ticks <= moments * run.header->moment_ticks;
}

/*
 * One process merges, while any number make more to merge. If they outran it, each round would be
 * longer than the last. So once the backlog is twice the longest round, a newcomer gives it time:
 * the more, the further it has fallen behind.
 */
static void wait_for_owner(void)
{
	uint64_t rounds = backlog_bytes() / MOST_ROUND_BYTES;

	if (rounds < OVERDUE_ROUNDS || !run.header->merge_log || !space_catch_up())
		return;

	const struct trace_log *log = space_at(run.header->merge_log);

	for (uint64_t left_ms = FIRST_WAIT_MS * (rounds - 1) * (rounds - 1);
	     left_ms && __atomic_load_n(&log->owner, __ATOMIC_RELAXED) &&
	     was_worked_on_within(STALLED_MOMENTS);
	     left_ms--)
		sys_sleep_ns(NS_PER_MS);
}

/* The log's owner is a lock. Returns NULL if another has it. */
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
		if (steps % STEPS_PER_READING)
			continue;

		uint64_t now_ticks = clock_now();

		__atomic_store_n(&run.header->round_worked_ticks, now_ticks, __ATOMIC_RELAXED);
		if (slice_ticks && now_ticks >= end_ticks) {
			round_pause(round);
			return false;
		}
	}
	__atomic_store_n(&run.header->round_worked_ticks, 0, __ATOMIC_RELAXED);
	return true;
}

/* Two processes that took the log in turn would each make the other begin again. */
static bool should_begin(uint64_t least_due)
{
	return rounds_due() >= least_due &&
	       (least_due >= OVERDUE_ROUNDS || !was_worked_on_within(1));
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
	/* If short slices cannot keep up, a small trace counts for more than short pauses. */
	slice_ticks *= 1 + rounds_due() / OVERDUE_ROUNDS;
	if (process->round && work_on(process->round, slice_ticks)) {
		drop_round(process);
		__atomic_store_n(&header->merged_bytes, header->surveyed_bytes, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&log->owner, 0, __ATOMIC_RELEASE);
}

void merge_at_new_thread(uint64_t slice_ticks)
{
	wait_for_owner();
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
	wait_for_owner();
	work(OVERDUE_ROUNDS, UNLIMITED);
}
