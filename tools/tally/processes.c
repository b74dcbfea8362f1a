#include "tally/processes.h"
#include "shared/format/summary.h"
#include "tally/unrecorded.h"
#include "trace/running.h"
#include <sys/wait.h>

static bool made_followed_exec(struct translation *translation, const struct catalog *catalog)
{
	ARRAY_EACH(launch, &catalog->launches)
		if ((*launch)->record.id == catalog->process.pid &&
		    unrecorded_excludes(translation, *launch))
			return catalog->process.ending == ENDING_EXEC;
	return false;
}

/* An exec that bypassed libc leaves no ending, but its successor has the pid all the same. */
static void link_successors(struct translation *translation)
{
	AUTO_MAP struct map latest = { 0 };

	ARRAY_EACH(catalog, &translation->trace->catalogs) {
		const struct trace_process *record = &(*catalog)->process;
		uint64_t key = map_pair(record->pid, record->pid_namespace);
		struct process *process = translation_process(translation, *catalog);
		struct process *earlier = map_get_pointer(&latest, key);

		if (process_is_summary(record))
			continue;
		if (made_followed_exec(translation, *catalog)) {
			process->has_successor = true;
			process->is_running = false;
		}
		if (earlier && !record->forked_from &&
		    (earlier->ending == ENDING_EXEC || earlier->ending == ENDING_NONE) &&
		    process_was_born_by(translation->run, record, earlier->start_ticks, 0)) {
			earlier->successor = process;
			earlier->has_successor = true;
			process->first_program = earlier->first_program;
		}
		if (earlier) {
			earlier->is_running = false;
			process->pid_reuses = earlier->pid_reuses + !earlier->successor;
		}
		map_set_pointer(&latest, key, process);
	}
}

static enum outcome outcome_of(const struct process *process)
{
	if (process->is_running)
		return OUTCOME_RUNNING;
	switch (process->ending) {
	case ENDING_EXIT:
		return OUTCOME_EXIT;
	case ENDING_EXIT_NOW:
		return OUTCOME_EXIT_NOW;
	case ENDING_EXEC:
		return OUTCOME_EXEC;
	case ENDING_DETACHED:
		return OUTCOME_DETACHED;
	case ENDING_ABORT:
		return OUTCOME_ABORT;
	default:
		return OUTCOME_KILLED;
	}
}

/* The wait status that the launcher saw overrides the record: a program can crash inside exit(). */
static void take_wait_status(struct ending *ending, int wait_status)
{
	ending->has_status = true;
	ending->status =
		WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
	if (WIFSIGNALED(wait_status)) {
		ending->after_exec |= ending->outcome == OUTCOME_EXEC;
		ending->outcome = OUTCOME_SIGNAL;
	} else if (ending->outcome != OUTCOME_EXIT && ending->outcome != OUTCOME_EXEC) {
		ending->outcome = OUTCOME_EXIT_NOW;
	}
}

static void judge(struct run *run, const struct trace_header *header)
{
	struct ending *ending = &run->ending;
	const struct process *last = run->first_process;

	while (last && last->successor)
		last = last->successor;
	if (last) {
		ending->outcome = outcome_of(last);
		ending->has_status =
			ending->outcome == OUTCOME_EXIT || ending->outcome == OUTCOME_EXIT_NOW;
		ending->status = last->exit_status & UINT8_MAX;
		ending->after_exec = last != run->first_process;
		if (header->has_wait_status)
			take_wait_status(ending, header->wait_status);
	}
	ARRAY_EACH(process, &run->processes) {
		enum outcome outcome = outcome_of(*process);

		ending->killed += (*process)->record.merged.killed;
		if (*process == last || (*process)->has_successor ||
		    process_is_summary(&(*process)->record))
			continue;
		ending->running += outcome == OUTCOME_RUNNING;
		ending->killed += outcome == OUTCOME_KILLED || outcome == OUTCOME_ABORT;
	}
}

/*
 * Whether to list the calls that were open at the end. A forked child normally ends in _exit() or
 * an exec, so those two count as interruptions only for the first process.
 */
static bool was_interrupted(const struct run *run, const struct process *process)
{
	enum outcome outcome = outcome_of(process);

	if (process->first_program == run->first_process)
		return outcome != OUTCOME_EXIT || run->ending.outcome == OUTCOME_SIGNAL;
	return !process->has_successor && outcome != OUTCOME_EXIT && outcome != OUTCOME_EXIT_NOW &&
	       outcome != OUTCOME_EXEC;
}

/* `positions` is NULL if the calls are not to be listed. */
static void count_in_flight(struct translation *translation, const struct site *site,
			    uint64_t calls, struct map *positions)
{
	struct run *run = translation->run;
	struct function *function = site->definition->function;

	__atomic_add_fetch(&function->in_flight, calls, __ATOMIC_RELAXED);
	if (!positions)
		return;
	if (!map_get(positions, function->number)) {
		ARRAY_ADD(&run->in_flight, (struct open_calls){ function, 0 });
		map_set(positions, function->number, run->in_flight.count);
	}
	run->in_flight.items[map_get(positions, function->number) - 1].count += calls;
}

static void collect_in_flight(struct translation *translation, const struct thread_results *thread,
			      struct map *positions)
{
	const struct catalog *catalog = thread->catalog;
	bool is_listed =
		was_interrupted(translation->run, translation_process(translation, catalog));

	for (size_t i = thread->loose_events.count; i--;) {
		const struct trace_loose *loose = thread->loose_events.items[i];

		if (loose->pairing && loose->record.flags == LOOSE_IN_FLIGHT)
			count_in_flight(translation,
					translation_site(translation, catalog, loose->site), 1,
					is_listed ? positions : NULL);
	}
	if (!thread_is_summary(&thread->record))
		return;
	ARRAY_EACH(cell, &thread->cells) {
		uint64_t key = (*cell)->key;

		if (cell_key_kind(key) == CELL_IN_FLIGHT)
			count_in_flight(translation,
					translation_site(translation, catalog, cell_key_site(key)),
					(*cell)->count, cell_key_bucket(key) ? positions : NULL);
	}
}

void processes_read(struct translation *translation, const struct results *results)
{
	const struct trace_header *header = &translation->trace->header;
	AUTO_MAP struct map positions = { 0 };

	link_successors(translation);
	ARRAY_EACH(process, &translation->run->processes)
		if ((*process)->is_running)
			process_read_cpu_time(&(*process)->record);
	translation->run->first_process =
		map_get_pointer(&translation->processes, header->first_process);
	judge(translation->run, header);
	unrecorded_find(translation);
	ARRAY_EACH(thread, &results->threads)
		collect_in_flight(translation, *thread, &positions);
}
