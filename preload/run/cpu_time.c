#include "run/cpu_time.h"
#include "base/sys.h"
#include "run/clock.h"
#include "run/process.h"
#include <sys/resource.h>

#define NS_PER_US 1000

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
}

struct trace_cpu_time cpu_time_of_process(void)
{
	struct rusage children = { 0 };

	sys(SYS_getrusage, RUSAGE_CHILDREN, &children);
	return (struct trace_cpu_time){
		.own_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
		.children_ns = timeval_ns(children.ru_utime) + timeval_ns(children.ru_stime),
	};
}

static struct trace_process *own_record(void)
{
	const struct process *process = process_if_registered();

	return process ? process->record : NULL;
}

static uint64_t since(uint64_t start, uint64_t now)
{
	return now > start ? now - start : 0;
}

static void note(struct trace_process *record, struct trace_cpu_time time)
{
	if (!time.own_ns)
		return;
	record->last_cpu = time;
	record->last_cpu_ticks = clock_now();
}

/*
 * The CPU time since the last reading bounds what our work can have used, if it was preempted.
 * That spares a second reading, which a short process would notice.
 */
static uint64_t note_after_work(struct trace_process *record, struct trace_cpu_time now,
				uint64_t wall_ns)
{
	uint64_t used_ns = since(record->last_cpu.own_ns, now.own_ns);

	note(record, now);
	return wall_ns < used_ns ? wall_ns : used_ns;
}

void cpu_time_note_start(struct trace_cpu_time first)
{
	struct trace_process *record = own_record();

	if (!record)
		return;
	record->first_cpu = record->last_cpu = first;
	record->start_up_cpu_ns = note_after_work(record, cpu_time_of_process(), UINT64_MAX);
	record->start_up_ticks = since(record->start_ticks, clock_now());
}

void cpu_time_note_fork(uint64_t wall_ns)
{
	struct trace_process *record = own_record();
	struct trace_cpu_time now = { .own_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) };

	if (record)
		record->start_up_cpu_ns = note_after_work(record, now, wall_ns);
}

void cpu_time_note_ending(uint64_t wall_ns)
{
	struct trace_process *record = own_record();

	if (record)
		cpu_time_add_own(note_after_work(record, cpu_time_of_process(), wall_ns));
}

/*
 * The kernel adds up all the threads for each reading. With thousands, readings are spaced out, and
 * once several in a row have held a thread up, only the last one at the ending is made.
 */
#define READING_SPACING 64
#define SLOW_PARTS_OF_AGE 8
#define MOST_SLOW_READINGS 4

void cpu_time_note_if_older(uint64_t now_ticks, uint64_t age_ticks)
{
	struct process *process = process_if_registered();

	if (!process || now_ticks <= process->record->last_cpu_ticks + age_ticks ||
	    now_ticks < process->next_cpu_ticks ||
	    process->slow_cpu_readings >= MOST_SLOW_READINGS || !process_is_own(process))
		return;

	uint64_t start_ticks = clock_now();

	note(process->record, cpu_time_of_process());

	uint64_t ticks = since(start_ticks, clock_now());
	uint64_t slow_ticks = age_ticks / SLOW_PARTS_OF_AGE;

	process->slow_cpu_readings = ticks > slow_ticks ? process->slow_cpu_readings + 1 : 0;
	process->next_cpu_ticks =
		start_ticks + READING_SPACING * (ticks < slow_ticks ? ticks : slow_ticks);
}

void cpu_time_add_own(uint64_t ns)
{
	struct trace_process *record = own_record();

	if (record)
		__atomic_add_fetch(&record->other_cpu_ns, ns, __ATOMIC_RELAXED);
}

void cpu_time_excuse(uint64_t ticks)
{
	struct trace_process *record = own_record();

	if (record)
		__atomic_add_fetch(&record->excused_ticks, ticks, __ATOMIC_RELAXED);
}
