#include "merge/survey.h"
#include "base/scratch.h"
#include "run/death.h"
#include "run/run.h"
#include "shared/format/event.h"
#include "shared/format/summary.h"
#include "space/pool.h"

/* Of the processes that have ended the costliest are kept, and so are those of the threads. */
#define MOST_KEPT 256
#define MOST_KEPT_BYTES (64 << 20)
/* A few may be larger than that, as the workers of a parallel job are. */
#define LEAST_KEPT 16
#define LEAST_KEPT_BYTES (128 << 20)

/* So are the newest, if they are small, since the rings still hold their calls. */
#define RECENT_KEPT 64
#define MOST_RECENT_BYTES (64 << 10)

/* A process with no more ended threads than this would gain little by a summary of them. */
#define FEW_THREADS 4

bool survey_is_needless(void)
{
	return run.header->processes.next_serial <= LEAST_KEPT * SERIAL_STEP &&
	       run.header->threads.next_serial <= LEAST_KEPT * SERIAL_STEP;
}

void survey_init(struct survey *survey)
{
	*survey = (struct survey){
		.next_process = __atomic_load_n(&run.header->last_process, __ATOMIC_SEQ_CST),
	};
	survey->has_failed = !space_catch_up();
	word_table_init(&survey->positions);
}

void survey_deinit(struct survey *survey)
{
	scratch_array_deinit(&survey->processes, &scratch);
	scratch_array_deinit(&survey->threads, &scratch);
	word_table_deinit(&survey->positions, &scratch);
}

/* The run's ending is that of the last program in its first process. */
static bool tells_ending(uint64_t reference)
{
	const struct trace_process *first = process_at(run.header->first_process);
	const struct trace_process *process = process_at(reference);

	return process == first ||
	       (process->pid == first->pid && process->pid_namespace == first->pid_namespace &&
		!process->forked_from && !process_has_successor(process));
}

static bool add_process(struct survey *survey, uint64_t offset)
{
	const struct trace_process *record = process_at(offset);
	uint64_t serial = tenancy_serial(&record->tenancy);
	uint64_t reference = reference_to(offset, serial);

	survey->next_process = record->previous;
	if (serial_is_vacant(serial))
		return true;

	struct surveyed_process *process =
		scratch_array_add(&survey->processes, &scratch, sizeof(*process));

	if (!process)
		return false;
	*process = (struct surveyed_process){
		.reference = reference,
		.worth.is_candidate = !process_is_summary(record) && death_is_certain(reference) &&
				      !tells_ending(reference),
		.is_summary = process_is_summary(record),
	};
	return word_table_add(&survey->positions, &scratch, reference, survey->processes.count);
}

static bool has_ended(uint64_t offset)
{
	const struct trace_thread *thread = thread_at(offset);

	if (thread_is_summary(thread))
		return true;
	if (!space_catch_up())
		return false;

	const struct trace_log *log = space_at(thread->log);

	/* Pairs with journal_commit(). */
	return log->states[__atomic_load_n(&log->commits, __ATOMIC_ACQUIRE) % 2].thread != offset;
}

/* The processes came first. So one that was dead by then has no thread that is missed here. */
static bool add_thread(struct survey *survey, uint64_t offset)
{
	const struct trace_thread *record = thread_at(offset);
	size_t position = serial_is_vacant(tenancy_serial(&record->tenancy))
				  ? 0
				  : word_table_find(&survey->positions, record->process);

	survey->next_thread = record->previous;
	if (!position)
		return true;

	struct surveyed_process *process = survey_process(survey, position - 1);

	if (!has_ended(offset)) {
		process->worth.is_candidate = false;
		return true;
	}

	struct surveyed_thread *thread =
		scratch_array_add(&survey->threads, &scratch, sizeof(*thread));

	if (!thread)
		return false;
	*thread = (struct surveyed_thread){
		.offset = offset,
		.worth = { .cost_ticks = record->cost_ticks,
			   .bytes = record->results_bytes,
			   .is_candidate = !thread_is_summary(record) },
		.next = process->first_thread,
		.is_summary = thread_is_summary(record),
	};
	process->first_thread = survey->threads.count;
	process->ended_threads++;
	process->worth.cost_ticks += record->cost_ticks;
	process->worth.bytes += record->results_bytes;
	survey->summary_bytes += thread_is_summary(record) ? record->results_bytes : 0;
	return true;
}

static void spare_if_recent(struct worth *worth, const struct trace_tenancy *tenancy,
			    const struct trace_pool *pool)
{
	if (pool->next_serial - tenancy->serial <= RECENT_KEPT * SERIAL_STEP &&
	    worth->bytes <= MOST_RECENT_BYTES)
		worth->is_candidate = false;
}

/* Costs within an eighth of each other count as equal, which spares a sort. */
#define RANKS (64 << WIDE_PRECISION_BITS)

static uint32_t rank_of(const struct worth *worth)
{
	return bucket_with_precision(worth->cost_ticks, WIDE_PRECISION_BITS);
}

struct amount {
	uint64_t count;
	uint64_t bytes;
};

/* Adds to what is kept, unless that would then be too much. */
static bool try_to_keep(struct amount *kept, struct amount more)
{
	struct amount all = { kept->count + more.count, kept->bytes + more.bytes };

	if (all.count > MOST_KEPT ||
	    all.bytes > (all.count > LEAST_KEPT ? MOST_KEPT_BYTES : LEAST_KEPT_BYTES))
		return false;
	*kept = all;
	return true;
}

/* Takes the first item's worth, of an array whose items lie `stride` bytes apart. */
static void choose_cheapest(struct worth *first, size_t count, size_t stride)
{
	struct amount ranks[RANKS] = { 0 };
	struct amount kept = { 0 };
	uint32_t divided_rank = RANKS - 1;

	for (size_t i = 0; i < count; i++) {
		const struct worth *worth = (void *)((char *)first + i * stride);

		ranks[rank_of(worth)].count += worth->is_candidate;
		ranks[rank_of(worth)].bytes += worth->is_candidate ? worth->bytes : 0;
	}
	while (divided_rank && try_to_keep(&kept, ranks[divided_rank]))
		divided_rank--;
	for (size_t i = 0; i < count; i++) {
		struct worth *worth = (void *)((char *)first + i * stride);

		if (worth->is_candidate && rank_of(worth) <= divided_rank)
			worth->is_chosen = rank_of(worth) < divided_rank ||
					   !try_to_keep(&kept, (struct amount){ 1, worth->bytes });
	}
}

static void choose(struct survey *survey)
{
	SURVEY_EACH_PROCESS(process, survey)
		spare_if_recent(&process->worth, &process_at(process->reference)->tenancy,
				&run.header->processes);
	choose_cheapest(&survey_process(survey, 0)->worth, survey->processes.count,
			sizeof(struct surveyed_process));
	SURVEY_EACH_PROCESS(process, survey) {
		SURVEY_EACH_THREAD(thread, survey, process) {
			thread->worth.is_chosen = process->worth.is_chosen;
			if (process->worth.is_chosen || process->ended_threads <= FEW_THREADS)
				thread->worth.is_candidate = false;
			spare_if_recent(&thread->worth, &thread_at(thread->offset)->tenancy,
					&run.header->threads);
		}
	}
	if (survey->threads.count)
		choose_cheapest(&survey_thread(survey, 1)->worth, survey->threads.count,
				sizeof(struct surveyed_thread));
	SURVEY_EACH_PROCESS(process, survey)
		SURVEY_EACH_THREAD(thread, survey, process)
			process->has_chosen_threads |= thread->worth.is_chosen;
}

bool survey_step(struct survey *survey)
{
	survey->record_count++;
	if (survey->has_failed)
		return false;
	if (survey->next_process) {
		survey->has_failed = !add_process(survey, survey->next_process);
	} else if (!survey->has_reached_threads) {
		survey->has_reached_threads = true;
		survey->next_thread = __atomic_load_n(&run.header->last_thread, __ATOMIC_SEQ_CST);
		survey->has_failed = !space_catch_up();
	} else if (survey->next_thread) {
		survey->has_failed = !add_thread(survey, survey->next_thread);
	} else {
		choose(survey);
		return false;
	}
	return true;
}
