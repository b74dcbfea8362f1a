#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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
}

int main(void)
{
	int status;
	atomic_int *arrivals =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert(arrivals != MAP_FAILED);
	assert(step(0) == 1); /* the child inherits whatever this call set up */
	pid_t child = fork();
	assert(child >= 0);
	if (child == 0)
		step_calls = 0;
	race(arrivals, child == 0);
	if (child)
		assert(wait(&status) == child && status == 0);
	printf("calls step %ld\n%s", step_calls, child ? "ok\n" : "");
}
