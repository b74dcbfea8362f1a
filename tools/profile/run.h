/* One trace, as far as a profile remembers it once its calls are counted. */
#ifndef TSCPROF_TOOLS_PROFILE_RUN_H
#define TSCPROF_TOOLS_PROFILE_RUN_H

#include "profile/registry.h"
#include "trace/records.h"
#include "trace/trace.h"

/* In the unit of its arguments; 0 if the end is not after the start. */
static inline double time_between(uint64_t start, uint64_t end)
{
	return end > start ? (double)(end - start) : 0;
}

struct inside;
struct open_call;
struct run;

/* One program in one process: a fork and an exec each start another. */
struct process {
	const struct run *run;
	uint64_t key;	/* its catalog's */
	uint32_t index; /* in the run's array */
	uint32_t pid;
	uint32_t pid_reuses; /* how many other processes of the run had its pid before */
	const char *command;
	uint64_t start_ticks;
	uint64_t end_ticks; /* 0 if it did not say */
	enum trace_ending ending;
	int exit_status;
	bool is_running;
	bool has_successor;		     /* even if that has been merged into a summary */
	struct trace_process record;	     /* for its times */
	const struct process *successor;     /* the program that it went on to exec */
	const struct process *first_program; /* before any exec; it may be this one */
};

/* As `ps` would show it. */
static inline const char *process_title(const struct process *process)
{
	return *process->record.title ? process->record.title : process->command;
}

struct thread {
	const struct process *process;
	uint32_t tid;
	uint32_t tid_reuses; /* how many other threads of the run had its id before */
	uint64_t number;     /* as in struct trace_thread */
	char name[TRACE_THREAD_NAME_BYTES];
	uint64_t start_ticks;
	uint64_t last_ticks;
	uint64_t overhead_ticks; /* the profiler's own time */
	bool has_skipped_calls;
	bool is_summary;
	struct trace_merged_threads merged;
};

/* A summary's is the sum of its threads'. */
static inline double thread_life_ticks(const struct thread *thread)
{
	if (thread->is_summary)
		return (double)thread->merged.life_ticks;
	return time_between(thread->start_ticks, thread->last_ticks);
}

/* What became of the program that began the run, after any execs that were followed. */
enum outcome {
	OUTCOME_UNKNOWN, /* Its record is lost. */
	OUTCOME_RUNNING,
	OUTCOME_DETACHED,
	OUTCOME_EXIT,
	OUTCOME_EXIT_NOW,
	OUTCOME_ABORT,
	OUTCOME_SIGNAL, /* A launcher saw which. */
	OUTCOME_KILLED, /* It ended without a word: a crash or a kill. */
	OUTCOME_EXEC,	/* of a program that was not recorded */
};

struct ending {
	enum outcome outcome;
	bool has_status;
	int status;	 /* the exit status, or the signal's number */
	bool after_exec; /* The first program had been replaced by another. */
	/* These count the other processes. */
	uint32_t running;
	uint64_t killed;
};

/* Calls that were open in a process that was cut short or is still running. */
struct open_calls {
	const struct function *function;
	uint64_t count;
};

/* Obstacles that a parent cannot see. They go beyond enum trace_launch_flags. */
enum {
	FOUND_STATIC = 1 << 8,
	FOUND_MUSL = 1 << 9,
	FOUND_SET_ID = 1 << 10,
	FOUND_ATTACHED = 1 << 11,
};

/* A program that was started, and left no record. */
struct unrecorded {
	char *path;
	uint64_t count;
	unsigned flags; /* enum trace_launch_flags, or one of the above */
};

/* The part of a run that a profile covers: whole intervals of its time axis. */
struct run_window {
	bool is_part; /* Otherwise it is the whole run. */
	uint32_t first_moment;
	uint64_t end_moment;
	double from_ticks; /* since the run's start */
	double to_ticks;
	double from_ns; /* on the profile's time base */
	double to_ns;
	double paused_ns;
	double paused_by_end_ns; /* since the run's start */
	bool may_hide_pauses;	 /* There were some whose time is unknown. */
};

struct run {
	const char *path;
	uint32_t index; /* in the profile's array */

	/* As in the trace's header. */
	uint32_t version;
	uint64_t run_id;
	uint32_t machine;
	enum trace_clock clock_kind;
	enum trace_fence fence;
	uint32_t flags;
	uint32_t sample_period;
	uint32_t step_ticks;
	int32_t rank;
	int32_t rank_count;
	uint64_t job_hash;
	uint64_t start_ticks;
	uint64_t start_realtime_ns;
	uint64_t moment_ticks;
	int64_t drift_ns;
	uint64_t drift_ticks;
	int32_t perf_event_paranoid;
	int32_t space_error;
	bool is_paused;
	const char *host;
	const char *cpu;
	const char *clocksource;
	const char *args;
	const char *stacks;
	const char *counter_list;
	const char *moved_to;
	const struct pattern_set *patterns;
	ARRAY(struct trace_counter) counters;
	uint64_t losses[LOSS_SLOTS_IN_HEADER]; /* LOSS_CALLS includes what the folds lost. */

	struct clock clock;
	double unit_per_tick;
	double start_ns;   /* on the profile's time base */
	double elapsed_ns; /* with the pauses; 0 if the clock's rate is unknown */
	double elapsed_ticks;
	double paused_ns;
	uint32_t now;	    /* the last moment, which decides the intervals */
	bool counts_cycles; /* Totals and means are counted cycles, not converted ticks. */
	bool has_doublings; /* as in struct thread_history */
	struct run_window window;
	uint64_t misplaced_calls;     /* as in struct thread_history */
	extent_array timeline_memory; /* that the rows' timelines point into */

	/* These four, and the counts of calls below, are of the window. */
	double active_time;	 /* without the pauses, in the profile's unit */
	double own_time;	 /* that, without the profiler's time */
	double slowdown;	 /* the CPU time that the profiler added, as a share of the rest */
	bool slowdown_is_bound;	 /* It is at least that. */
	double own_cpu_ns;	 /* of the whole run, without the profiler's; 0 if it is unknown */
	double own_cpu_doubt_ns; /* how much of the profiler's may still be in that */

	ARRAY(struct process *) processes;
	ARRAY(struct thread *) threads;	     /* those that made a wrapped call */
	const struct process *first_process; /* NULL if its record is lost */
	uint64_t pid_count;
	uint64_t tid_count;
	uint64_t calls;
	uint64_t skipped_calls; /* those of them that were only counted */
	uint64_t cpu_wait_ns;
	struct ending ending;
	ARRAY(struct open_calls) in_flight; /* outermost first */
	ARRAY(struct open_call) open_calls; /* thread by thread, each from its innermost */
	ARRAY(struct unrecorded) unrecorded;
	ARRAY(struct inside *) insides; /* of its slowest calls */

	uint64_t file_bytes;
	uint64_t missing_bytes;
	struct trace_damage damage;
	char *annexes;	       /* the paths of those that are files of their own, or NULL */
	char *missing_annexes; /* and of those that cannot be read */
};

/* Copies what the header says. */
void run_describe(struct run *run, const struct trace *trace, struct registry *registry);

/* Needs the processes, and the newest stamp of any thread. */
void run_find_length(struct run *run, const struct trace *trace, uint64_t last_ticks);

/* Works out the times and counts, once the processes and threads are known. */
void run_measure(struct run *run, const struct trace *trace);
void run_deinit(struct run *run);

/* When calls may have begun unseen, in words; or NULL. */
static inline const char *run_unseen_time(const struct run *run)
{
	if (run->flags & RUN_ATTACHED)
		return "before the attach or during a pause";
	return run->is_paused || run->paused_ns > 0 ? "during a pause" : NULL;
}

/* A stamp on the profile's time base: nanoseconds of wall-clock time since the earliest start. */
static inline double run_time_ns(const struct run *run, uint64_t ticks)
{
	double ticks_per_ns = run->clock.ticks_per_ns.value;

	return run->start_ns +
	       (ticks_per_ns > 0 ? (double)(int64_t)(ticks - run->start_ticks) / ticks_per_ns : 0);
}

/* Between that time base and this run's wall clock, in nanoseconds since 1970. */
int64_t run_wall_ns(const struct run *run, double time_ns);
double run_time_of_wall(const struct run *run, int64_t wall_ns);

/* Whether the program's process may have been there so long after `ticks`. Pids are reused. */
bool process_was_born_by(const struct run *run, const struct trace_process *program, uint64_t ticks,
			 double later_ns);

static inline bool run_has_time_axis(const struct run *run)
{
	return run->moment_ticks && run->clock.ticks_per_ns.value > 0;
}

static inline double run_moment_ns(const struct run *run)
{
	return (double)run->moment_ticks / run->clock.ticks_per_ns.value;
}

static inline bool run_is_live(const struct run *run)
{
	return run->ending.outcome == OUTCOME_RUNNING || run->ending.running;
}

#endif
