#include "profile/slowdown.h"
#include "shared/format/summary.h"
#include <math.h>

/*
 * Some of what a new process costs lies outside our code, where we cannot time it: the loader maps
 * the library, and the kernel copies and frees our page tables. Like our own start-up it is mostly
 * page faults, so it is taken as a multiple of that, measured with the `short-tasks` benchmark.
 * Patching makes a start-up longer and adds little to the rest, hence the limit.
 */
#define UNSEEN_PER_FORK 2.0
#define UNSEEN_PER_EXEC 1.5
#define MOST_UNSEEN_NS 200e3

/*
 * Loading a program takes less than this. More was used by an earlier one, which is not in the run.
 */
#define MOST_LOADING_NS 50e6

/* A reading of the CPU time stands for a whole life if it came after this share of it. */
#define LEAST_READ_SHARE 0.3

/*
 * A stub's jumps crowd the program's out of the branch predictor, which no trial shows. In real
 * programs that has added up to this much to a skipped call, and it matters from this share on.
 */
#define UNSEEN_PER_SKIPPED_CALL_NS 3
#define NOTABLE_UNSEEN_SHARE 0.1

/* The share by which the profiler's own time may be misjudged. */
#define OWN_TIME_DOUBT 0.25

/* What one process's threads add up to. */
struct burden {
	double ticks;	     /* the profiler's time */
	double ticks_read;   /* the part of it that came before the last reading of the CPU time */
	double unread_ticks; /* the threads' lives after that reading */
	uint64_t last_ticks;
};

struct sums {
	double all_ns;
	double own_ns;	  /* the profiler's */
	double family_ns; /* the most that one process and its descendants are known to have used */
	bool is_bound;
};

static void add_thread(struct burden *burden, const struct thread *thread)
{
	double life = thread_life_ticks(thread);
	double unread = fmin(
		time_between(thread->process->record.last_cpu_ticks, thread->last_ticks), life);

	burden->ticks += (double)thread->overhead_ticks;
	burden->ticks_read += (double)thread->overhead_ticks * (1 - unread / fmax(life, 1));
	burden->unread_ticks += unread;
	if (thread->last_ticks > burden->last_ticks)
		burden->last_ticks = thread->last_ticks;
}

/* A summary's programs are taken to be all alike. */
static double start_and_end_ns(const struct trace_process *record)
{
	double programs = fmax((double)record->merged.count, 1);
	double forks = record->forked_from ? 1 : (double)record->merged.forks;
	double start_ns = (double)record->start_up_cpu_ns;
	double unseen_ns = start_ns *
			   (forks * UNSEEN_PER_FORK + (programs - forks) * UNSEEN_PER_EXEC) /
			   programs;

	return start_ns + fmin(unseen_ns, programs * MOST_UNSEEN_NS) + (double)record->other_cpu_ns;
}

static void add_process(struct sums *sums, const struct process *process,
			const struct burden *burden)
{
	const struct trace_process *record = &process->record;
	const struct trace_process *first = &process->first_program->record;
	double ticks_per_ns = process->run->clock.ticks_per_ns.value;
	double ticks = fmax(burden->ticks - (double)record->excused_ticks, 0);
	double before_ns = fmax((double)first->first_cpu.own_ns - MOST_LOADING_NS, 0);
	double used_ns = (double)record->last_cpu.own_ns - before_ns;
	double family_ns = (double)first->waited_cpu_ns;
	bool is_known = first->waited_cpu_ns || process_is_summary(record);

	family_ns =
		fmax(family_ns, (double)(record->last_cpu.own_ns + record->last_cpu.children_ns));
	sums->family_ns =
		fmax(sums->family_ns, family_ns - before_ns - (double)first->first_cpu.children_ns);
	sums->own_ns += start_and_end_ns(record) + ticks / ticks_per_ns;
	/* The CPU time goes on across an exec, so the last program's includes the others'. */
	if (process->has_successor)
		return;
	/*
	 * A process that was killed went on after its last reading, at most with all threads busy.
	 */
	if (!is_known &&
	    time_between(record->start_ticks, record->last_cpu_ticks) <
		    LEAST_READ_SHARE * time_between(record->start_ticks, burden->last_ticks)) {
		used_ns += burden->unread_ticks / ticks_per_ns;
		sums->is_bound = true;
	} else if (!is_known && burden->ticks_read > 0) {
		/*
		 * More likely it went on as before, with the same share of its time in our probes.
		 */
		double running_ns = time_between(record->first_cpu.own_ns + record->start_up_cpu_ns,
						 record->last_cpu.own_ns);

		used_ns += fmin(running_ns * (burden->ticks / burden->ticks_read - 1),
				burden->unread_ticks / ticks_per_ns);
	}
	sums->all_ns += fmax(used_ns, 0);
}

bool slowdown_measure(struct run *run)
{
	if (run->first_process && run->flags & RUN_ONLY_SAMPLED)
		run->own_cpu_ns = (double)run->first_process->record.waited_cpu_ns;
	if (!run->first_process || !run->first_process->record.last_cpu.own_ns ||
	    !(run->clock.ticks_per_ns.value > 0))
		return false;

	AUTO_FREE struct burden *burdens = memory_zeroed(run->processes.count, sizeof(*burdens));
	struct sums sums = { 0 };

	ARRAY_EACH(thread, &run->threads)
		add_thread(&burdens[(*thread)->process->index], *thread);
	ARRAY_EACH(process, &run->processes)
		add_process(&sums, *process, &burdens[(*process)->index]);

	/* Only a parent learns what its children's exits took, and what unrecorded programs did. */
	double all_ns = fmax(fmax(sums.all_ns, sums.family_ns), 1);
	double program_ns = fmax(all_ns - sums.own_ns, LEAST_OWN_SHARE * all_ns);

	run->own_cpu_ns = program_ns;
	run->own_cpu_doubt_ns = OWN_TIME_DOUBT * (all_ns - program_ns) +
				(double)run->skipped_calls * UNSEEN_PER_SKIPPED_CALL_NS;
	run->slowdown = all_ns / program_ns - 1;
	run->slowdown_is_bound = sums.is_bound || program_ns > all_ns - sums.own_ns ||
				 (double)run->skipped_calls * UNSEEN_PER_SKIPPED_CALL_NS >
					 NOTABLE_UNSEEN_SHARE * all_ns;
	return true;
}
