#include "profile/run.h"
#include "base/now.h"
#include "base/words.h"
#include "profile/inside.h"
#include "profile/slowdown.h"
#include "shared/format/summary.h"
#include <math.h>

void run_describe(struct run *run, const struct trace *trace, struct registry *registry)
{
	const struct trace_header *header = &trace->header;

	run->version = header->version;
	run->run_id = header->run_id;
	run->machine = header->machine;
	run->clock_kind = header->clock;
	run->fence = header->fence;
	run->flags = header->flags;
	run->sample_period = header->sample_period;
	run->step_ticks = header->step_ticks;
	run->cpu_wait_ns = header->cpu_wait_ns;
	run->rank = header->rank;
	run->rank_count = header->rank_count;
	run->job_hash = header->job_hash;
	run->start_ticks = header->start_ticks;
	run->start_realtime_ns = header->start_realtime_ns;
	run->moment_ticks = header->moment_ticks;
	run->drift_ns = header->drift_ns;
	run->drift_ticks = header->drift_ticks;
	run->perf_event_paranoid = header->perf_event_paranoid;
	run->space_error = header->space_error;
	run->is_paused = header->paused;
	run->host = registry_string(registry, header->host);
	run->cpu = registry_string(registry, header->cpu);
	run->clocksource = registry_string(registry, header->clocksource);
	run->args = registry_string(registry, trace->args);
	run->stacks = registry_string(registry, trace->stacks);
	run->counter_list = registry_string(registry, trace->counter_list);
	run->moved_to = registry_string(registry, trace->moved_to);
	run->patterns = registry_pattern_set(registry, trace->symbols, header->version <= 2);
	run->clock = trace->clock;
	memcpy(run->losses, header->losses, sizeof(run->losses));
	for (uint32_t i = 0; i < header->counter_count; i++)
		ARRAY_ADD(&run->counters, trace->counters[i]);
}

/* A killed run leaves no time of death, so it lasted until the last sign of life, or pause. */
static double elapsed_ticks(const struct run *run, const struct trace *trace, uint64_t last_ticks)
{
	const struct trace_header *header = &trace->header;
	double ticks = time_between(run->start_ticks, run->clock.newest_ticks);
	double ns = 0;

	ARRAY_EACH(process, &run->processes) {
		ticks = fmax(ticks, time_between(run->start_ticks, (*process)->start_ticks));
		ticks = fmax(ticks, time_between(run->start_ticks, (*process)->end_ticks));
	}
	ticks = fmax(ticks, time_between(run->start_ticks, last_ticks));
	if (trace->is_live)
		ns = time_between(header->start_monotonic_ns, now_ns());
	else if (header->has_wait_status && run->ending.outcome != OUTCOME_EXIT)
		ns = time_between(header->start_monotonic_ns, header->wait_monotonic_ns);
	else if (run->ending.outcome == OUTCOME_KILLED)
		ns = time_between(header->start_monotonic_ns,
				  header->paused ? header->paused_at_ns : header->resumed_at_ns);
	return fmax(ticks, ns * run->clock.ticks_per_ns.value);
}

static double paused_ns(const struct run *run, const struct trace_header *header)
{
	double ns = (double)header->paused_ns;

	if (header->paused)
		ns += fmax(run->elapsed_ns -
				   time_between(header->start_monotonic_ns, header->paused_at_ns),
			   0);
	return fmin(ns, run->elapsed_ns);
}

void run_find_length(struct run *run, const struct trace *trace, uint64_t last_ticks)
{
	double ticks_per_ns = run->clock.ticks_per_ns.value;

	run->elapsed_ticks = elapsed_ticks(run, trace, last_ticks);
	run->elapsed_ns = ticks_per_ns > 0 ? run->elapsed_ticks / ticks_per_ns : 0;
	run->paused_ns = paused_ns(run, &trace->header);
}

/* The wall clock is taken to have drifted evenly until it was last read, and no further. */
static double drift_by(const struct run *run, double since_start_ns)
{
	double read_ns = run_time_ns(run, run->drift_ticks) - run->start_ns;

	return run->drift_ticks && read_ns > 0
		       ? (double)run->drift_ns * fmin(fmax(since_start_ns / read_ns, 0), 1)
		       : 0;
}

/* Far more than any run lasts, and little enough to convert. */
#define FARTHEST_NS 4e18

int64_t run_wall_ns(const struct run *run, double time_ns)
{
	double ns = time_ns - run->start_ns;

	ns = fmin(fmax(ns + drift_by(run, ns), -FARTHEST_NS), FARTHEST_NS);
	return (int64_t)(run->start_realtime_ns + (uint64_t)llround(ns));
}

double run_time_of_wall(const struct run *run, int64_t wall_ns)
{
	double ns = (double)(int64_t)((uint64_t)wall_ns - run->start_realtime_ns);
	double read_ns = run_time_ns(run, run->drift_ticks) - run->start_ns;
	double wall_read_ns = read_ns + (double)run->drift_ns;

	return run->start_ns + ns -
	       (wall_read_ns > 0 ? drift_by(run, ns * read_ns / wall_read_ns) : 0);
}

/*
 * The profiler's time in a thread, up to the thread's life. It can be more, because a thread waits
 * for its ring before its record begins.
 */
static double burden_ticks(const struct thread *thread)
{
	return fmin((double)thread->overhead_ticks, thread_life_ticks(thread));
}

static double thread_count(const struct thread *thread)
{
	return thread->merged.count ? (double)thread->merged.count : 1;
}

/*
 * Estimates how much longer the profiler made the run. We do not know which threads the run waited
 * for, so this is the larger of two bounds: the profiler's time in the worst thread, and the share
 * of the run that the profiler takes of all the threads' time.
 */
static double lost_ticks(const struct run *run, double active_ticks)
{
	double most_ticks = 0;
	double overhead_ticks = 0;
	double thread_ticks = 0;

	ARRAY_EACH(thread, &run->threads) {
		most_ticks = fmax(most_ticks, burden_ticks(*thread) / thread_count(*thread));
		overhead_ticks += burden_ticks(*thread);
		thread_ticks += thread_life_ticks(*thread);
	}

	double shared_ticks = overhead_ticks * fmin(active_ticks / fmax(thread_ticks, 1), 1);

	return fmin(fmax(most_ticks, shared_ticks), active_ticks);
}

/* The whole run waits for these. A pause may hide them, and is taken off already. */
static double start_up_ticks(const struct run *run)
{
	const struct process *first = run->first_process;
	double ticks = first ? time_between(run->start_ticks, first->start_ticks) : 0;

	for (const struct process *process = first; process; process = process->successor)
		ticks += (double)process->record.start_up_ticks;
	return first && first->record.start_up_ticks && !run->paused_ns && !run->window.first_moment
		       ? ticks
		       : 0;
}

static void discount_profiler(struct run *run, double active_ticks)
{
	double running_ticks = fmax(active_ticks - start_up_ticks(run), 0);
	double lost = lost_ticks(run, running_ticks);
	double own_ticks = fmax(running_ticks - lost, running_ticks * LEAST_OWN_SHARE);

	/*
	 * The wall-clock time includes any idle time, which hides what we add. But the CPU time is
	 * known only for the whole run.
	 */
	if (run->window.is_part || !slowdown_measure(run)) {
		run->slowdown = lost > 0 ? lost / own_ticks : 0;
		run->slowdown_is_bound = true;
	}
	/*
	 * A thread that waits for others also waits for their probes, and its calls include that
	 * time. The run's own time must be no less than that thread's.
	 */
	ARRAY_EACH(thread, &run->threads)
		if (!(*thread)->is_summary)
			own_ticks = fmax(own_ticks, fmin(thread_life_ticks(*thread), active_ticks) -
							    burden_ticks(*thread));
	run->own_time = own_ticks * run->unit_per_tick;
}

static int compare_holders(const void *left_thread, const void *right_thread)
{
	const struct thread *left = *(struct thread *const *)left_thread;
	const struct thread *right = *(struct thread *const *)right_thread;

	return COMPARE(left->tid, right->tid) ?: COMPARE(left->start_ticks, right->start_ticks);
}

/* A process keeps its first thread's id for life, also across an exec. */
static bool is_first_thread(const struct thread *thread)
{
	return thread->tid == thread->process->pid;
}

static void count_tid_reuses(struct run *run)
{
	AUTO_ARRAY ARRAY(struct thread *) sorted = { 0 };

	ARRAY_EACH(thread, &run->threads)
		ARRAY_ADD(&sorted, *thread);
	ARRAY_SORT(&sorted, compare_holders);
	for (size_t i = 1; i < sorted.count; i++) {
		struct thread *thread = sorted.items[i];
		const struct thread *earlier = sorted.items[i - 1];
		bool is_same = is_first_thread(thread) &&
			       thread->process->first_program == earlier->process->first_program;

		if (thread->tid && thread->tid == earlier->tid)
			thread->tid_reuses = earlier->tid_reuses + !is_same;
	}
}

/* A process that made no call still had a thread. */
static void count_tasks(struct run *run)
{
	ARRAY_EACH(process, &run->processes)
		run->pid_count += process_is_summary(&(*process)->record)
					  ? (*process)->record.merged.processes
					  : !(*process)->has_successor;
	run->tid_count = run->pid_count;
	ARRAY_EACH(thread, &run->threads)
		run->tid_count +=
			(*thread)->is_summary ? (*thread)->merged.later : !is_first_thread(*thread);
	count_tid_reuses(run);
}

static void describe_annexes(struct run *run, const struct trace *trace)
{
	struct word_list missing = { 0 };

	ARRAY_EACH(annex, &trace->annexes) {
		if (!(*annex)->annex_path)
			continue;
		words_append(&run->annexes, "%s%s", run->annexes ? " " : "", (*annex)->annex_path);
		run->file_bytes += (*annex)->file.bytes;
	}
	ARRAY_EACH(path, &trace->missing_annexes)
		word_list_add(&missing, "%s", *path);
	if (missing.count)
		run->missing_annexes = word_list_take(&missing);
}

void run_measure(struct run *run, const struct trace *trace)
{
	const struct run_window *window = &run->window;
	double paused_ticks = (window->is_part ? window->paused_ns : run->paused_ns) *
			      run->clock.ticks_per_ns.value;
	double ticks = fmax(window->to_ticks - window->from_ticks - paused_ticks, 0);

	run->active_time = ticks * run->unit_per_tick;
	discount_profiler(run, ticks);
	count_tasks(run);
	run->file_bytes = trace->file.bytes;
	run->missing_bytes = trace_missing_bytes(trace);
	run->damage = trace_all_damage(trace);
	describe_annexes(run, trace);
}

void run_deinit(struct run *run)
{
	ARRAY_EACH(process, &run->processes)
		free(*process);
	ARRAY_EACH(thread, &run->threads)
		free(*thread);
	ARRAY_FREE(&run->processes);
	ARRAY_FREE(&run->threads);
	ARRAY_FREE(&run->counters);
	ARRAY_FREE(&run->in_flight);
	ARRAY_FREE(&run->open_calls);
	ARRAY_EACH(inside, &run->insides)
		inside_destroy(*inside);
	ARRAY_FREE(&run->insides);
	extents_free(&run->timeline_memory);
	ARRAY_EACH(program, &run->unrecorded)
		free(program->path);
	ARRAY_FREE(&run->unrecorded);
	free(run->annexes);
	free(run->missing_annexes);
}

/* The clock of a process's age may run this much slower than the run's. */
#define AGE_TOLERANCE 1.001

bool process_was_born_by(const struct run *run, const struct trace_process *program, uint64_t ticks,
			 double later_ns)
{
	double gap_ticks = (double)(int64_t)(program->start_ticks - ticks);
	double ticks_per_ns = run->clock.ticks_per_ns.value;

	return !program->age_ns || ticks_per_ns <= 0 ||
	       gap_ticks <= (AGE_TOLERANCE * (double)program->age_ns + later_ns) * ticks_per_ns;
}
