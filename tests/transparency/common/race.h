/* Two threads or processes call one function at the same instant, each on a CPU of its own. */
#include <assert.h>
#include <sched.h>
#include <stdatomic.h>

extern __thread long step_calls;
long step(long n);

/* Moves to the first or the last allowed CPU. */
static inline void pin(int last)
{
	cpu_set_t set;
	int chosen = -1;
	assert(sched_getaffinity(0, sizeof set, &set) == 0);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &set) && (last || chosen < 0))
			chosen = cpu;
	CPU_ZERO(&set);
	CPU_SET(chosen, &set);
	assert(sched_setaffinity(0, sizeof set, &set) == 0);
}

/* Both sides start each burst together, so that the bursts overlap on a busy machine too. */
static inline void race(atomic_int *arrivals, int side)
{
	pin(side);
	for (int burst = 1; burst <= 20; burst++) {
		for (++*arrivals; *arrivals < 2 * burst;)
			continue;
		for (long i = 0; i < 1000; i++)
			assert(step(i) == i + 1);
	}
}
