#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

extern __thread long step_calls;
long step(long n);

/* Moves to the first or the last allowed CPU. */
static void pin(int last)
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
static void race(atomic_int *arrivals, int side)
{
	pin(side);
	for (int burst = 1; burst <= 20; burst++) {
		for (++*arrivals; *arrivals < 2 * burst;)
			continue;
		for (long i = 0; i < 1000; i++)
			assert(step(i) == i + 1);
	}
	printf("calls step %ld\n", step_calls);
}

static void *rival(void *arrivals)
{
	race(arrivals, 1);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	atomic_int arrivals = 0;
	assert(pthread_create(&thread, NULL, rival, &arrivals) == 0);
	race(&arrivals, 0);
	assert(pthread_join(thread, NULL) == 0);
	puts("ok");
}
