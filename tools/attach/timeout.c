/*
 * The kernel does not tell when a call began, but it tells when the thread last ran, by the
 * scheduler's clock of the CPU that it ran on. Those clocks leave out interrupts and stolen time,
 * so they drift apart, and the kernel may since have assigned the thread to another CPU. Of all the
 * clocks that fit the timeout, the one that gives the shortest sleep therefore counts.
 */
#include "attach/timeout.h"
#include "base/now.h"
#include "base/small_file.h"
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>

#define TIMEOUT_ARGUMENT 3
/* To begin again after a shorter sleep than this is no worse than a busy machine. */
#define LEAST_SLEEP_MS 20
/* The kernel may let a timer run over by this much. */
#define TIMER_SLACK_MS 100
/* Reading the clocks takes at most one part in this many of our time. */
#define TOUR_PARTS 10
#define SCHED_FILE_START_BYTES 512

static struct {
	cpu_set_t cpus;
	double ms[CPU_SETSIZE];
	uint64_t start_ns;
	uint64_t end_ns;
} clocks;

static double sched_number(const char *sched, const char *name)
{
	AUTO_FREE char *label = memory_format("\n%s ", name);
	const char *line = sched ? strstr(sched, label) : NULL;
	const char *colon = line ? strchr(line, ':') : NULL;

	return colon ? strtod(colon + 1, NULL) : 0;
}

/* Only a thread that runs on a CPU can read its clock. A yield brings the figure up to date. */
static double read_clock(int cpu)
{
	char sched[SCHED_FILE_START_BYTES] = "";
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (!sched_setaffinity(0, sizeof(one), &one) && !sched_yield())
		small_file_read("/proc/thread-self/sched", sched, sizeof(sched));
	return sched_number(sched, "se.exec_start");
}

static void read_clocks_if_old(void)
{
	uint64_t age_ns = now_ns() - clocks.end_ns;
	cpu_set_t usual;

	if (age_ns < LEAST_SLEEP_MS * NS_PER_MS ||
	    age_ns < TOUR_PARTS * (clocks.end_ns - clocks.start_ns) ||
	    sched_getaffinity(0, sizeof(usual), &usual))
		return;
	clocks.start_ns = now_ns();
	CPU_ZERO(&clocks.cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &usual) && (clocks.ms[cpu] = read_clock(cpu)) > 0)
			CPU_SET(cpu, &clocks.cpus);
	sched_setaffinity(0, sizeof(usual), &usual);
	clocks.end_ns = now_ns();
}

static int least_sleep_ms(pid_t tid, double last_ran_ms, int timeout_ms)
{
	double age_ms = (double)(now_ns() - clocks.start_ns) / NS_PER_MS;
	double least_ms = timeout_ms;
	bool fits_any = false;
	cpu_set_t cpus;

	if (sched_getaffinity(tid, sizeof(cpus), &cpus))
		return 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		double slept_ms = clocks.ms[cpu] - last_ran_ms;

		if (CPU_ISSET(cpu, &cpus) && !CPU_ISSET(cpu, &clocks.cpus))
			return 0;
		if (!CPU_ISSET(cpu, &cpus) || slept_ms < -age_ms - LEAST_SLEEP_MS ||
		    slept_ms - TIMER_SLACK_MS > timeout_ms)
			continue;
		fits_any = true;
		least_ms = slept_ms < least_ms ? slept_ms : least_ms;
	}
	return fits_any && least_ms >= LEAST_SLEEP_MS ? (int)least_ms : 0;
}

static bool waits_for_events(long number)
{
	return number == SYS_epoll_wait || number == SYS_epoll_pwait;
}

struct timed_sleep timeout_observe(const struct target *target, pid_t tid)
{
	struct sleeping_call call = thread_sleeping_call(target, tid);
	int timeout_ms = (int)call.arguments[TIMEOUT_ARGUMENT];

	if (!waits_for_events(call.number) || timeout_ms < LEAST_SLEEP_MS)
		return (struct timed_sleep){ 0 };
	read_clocks_if_old();

	AUTO_FREE char *sched = target_file(target, NULL, "task/%d/sched", tid);

	return (struct timed_sleep){
		(uint64_t)sched_number(sched, "nr_voluntary_switches"), timeout_ms,
		sched ? least_sleep_ms(tid, sched_number(sched, "se.exec_start"), timeout_ms) : 0
	};
}

bool timeout_shorten(const struct image *image, pid_t tid, struct timed_sleep sleep,
		     struct user_regs_struct *registers)
{
	/* libc's wrappers have no further use for the register, but other code might. */
	if (!sleep.slept_ms || !waits_for_events((long)registers->orig_rax) ||
	    (int)registers->r10 != sleep.timeout_ms ||
	    !range_holds(image->libc->extent, registers->rip))
		return false;

	AUTO_FREE char *sched = target_file(image->target, NULL, "task/%d/sched", tid);

	/* The stop is one switch. Any other means that this is a later call. */
	if ((uint64_t)sched_number(sched, "nr_voluntary_switches") != sleep.switches + 1)
		return false;
	registers->r10 = sleep.timeout_ms - sleep.slept_ms;
	return true;
}
