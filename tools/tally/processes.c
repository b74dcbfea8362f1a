#include "tally/processes.h"
#include "shared/text/text.h"
#include "trace/running.h"

#include <string.h>
#include <sys/wait.h>

static uint64_t pid_key(const struct catalog *catalog, uint32_t pid)
{
	return map_pair(pid, catalog->process.pid_namespace);
}

/* `newest` leads from a pid to the last program that was executed under it. */
static bool is_missing(const struct catalog *catalog, const struct trace_launch *launch,
		       const struct map *newest)
{
	uint32_t pid = launch->record.id;
	const struct catalog *program = map_get_pointer(newest, pid_key(catalog, pid));

	/* After an exec that worked, the program that made it does nothing more. */
	if (launch->record.flags & LAUNCH_FAILED ||
	    (pid == catalog->process.pid && catalog->process.ending != ENDING_EXEC))
		return false;
	return !program || program == catalog || program->process.start_ticks < launch->ticks;
}

static void count_unrecorded(struct run *run, struct map *positions, const char *path)
{
	uint64_t key = text_hash(TEXT_HASH_SEED, path, strlen(path)) | 1;

	if (!map_get(positions, key)) {
		ARRAY_ADD(&run->unrecorded, (struct unrecorded){ memory_copy_string(path), 0 });
		map_set(positions, key, run->unrecorded.count);
	}
	run->unrecorded.items[map_get(positions, key) - 1].count++;
}

/* Lists the programs that the run started, and that never joined it. */
static void find_unrecorded(struct run *run, const struct trace *trace)
{
	AUTO_MAP struct map newest = { 0 };
	AUTO_MAP struct map positions = { 0 };

	ARRAY_EACH(catalog, &trace->catalogs)
		if (!(*catalog)->process.forked_from && (*catalog)->process.pid)
			map_set_pointer(&newest, pid_key(*catalog, (*catalog)->process.pid),
					*catalog);
	ARRAY_EACH(catalog, &trace->catalogs)
		ARRAY_EACH(launch, &(*catalog)->launches)
			if (is_missing(*catalog, *launch, &newest))
				count_unrecorded(run, &positions, (*launch)->path);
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

		if (earlier && !record->forked_from &&
		    (earlier->ending == ENDING_EXEC || earlier->ending == ENDING_NONE)) {
			earlier->successor = process;
			earlier->is_running = false;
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

		if (*process == last || (*process)->successor)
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

	if (run->first_process && process->pid == run->first_process->pid)
		return outcome != OUTCOME_EXIT || run->ending.outcome == OUTCOME_SIGNAL;
	return !process->successor && outcome != OUTCOME_EXIT && outcome != OUTCOME_EXIT_NOW &&
	       outcome != OUTCOME_EXEC;
}

static void collect_in_flight(struct translation *translation, const struct thread_results *thread,
			      struct map *positions)
{
	struct run *run = translation->run;
	bool is_listed = was_interrupted(run, translation_process(translation, thread->catalog));

	for (size_t i = thread->loose_events.count; i--;) {
		const struct trace_loose *loose = thread->loose_events.items[i];

		if (!loose->pairing || loose->record.flags != LOOSE_IN_FLIGHT)
			continue;

		struct function *function =
			translation_site(translation, thread->catalog, loose->site)
				->definition->function;

		__atomic_add_fetch(&function->in_flight, 1, __ATOMIC_RELAXED);
		if (!is_listed)
			continue;
		if (!map_get(positions, function->number)) {
			ARRAY_ADD(&run->in_flight, (struct open_calls){ function, 0 });
			map_set(positions, function->number, run->in_flight.count);
		}
		run->in_flight.items[map_get(positions, function->number) - 1].count++;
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
	find_unrecorded(translation->run, translation->trace);
	ARRAY_EACH(thread, &results->threads)
		collect_in_flight(translation, *thread, &positions);
}
