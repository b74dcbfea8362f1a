/*
 * A process to attach to. It starts so many threads, which wake every millisecond, and then answers
 * each line of its input: "held" with the longest that a thread has been late since the last such
 * line, in milliseconds, and anything else with the nanoseconds that a call of leaf() takes.
 */
#include "measuring.h"
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TICK_NS 1000000
#define BATCHES 15
#define BATCH_CALLS 50000

long leaf(long n);

static long latest_ns;

__attribute__((noinline)) long own_step(long n)
{
	return leaf(n) + 1;
}

static void *tick(void *unused)
{
	for (double last = now_ns();;) {
		nanosleep(&(struct timespec){ .tv_nsec = TICK_NS }, NULL);

		long late_ns = (long)(now_ns() - last) - TICK_NS;

		last = now_ns();
		if (own_step(late_ns) && late_ns > __atomic_load_n(&latest_ns, __ATOMIC_RELAXED))
			__atomic_store_n(&latest_ns, late_ns, __ATOMIC_RELAXED);
	}
	return unused;
}

static double call_ns(void)
{
	double times[BATCHES];

	for (int batch = 0; batch < BATCHES; batch++) {
		double start = now_ns();

		for (long i = 0; i < BATCH_CALLS; i++)
			own_step(i);
		times[batch] = (now_ns() - start) / BATCH_CALLS;
	}
	return median_of(times, BATCHES);
}

int main(int argc, char **argv)
{
	char line[100];

	for (long i = 1; argc > 1 && i < strtol(argv[1], NULL, 10); i++)
		pthread_create(&(pthread_t){ 0 }, NULL, tick, NULL);
	setlinebuf(stdout);
	while (fgets(line, sizeof(line), stdin))
		printf("%f\n", strcmp(line, "held\n") ? call_ns()
						      : (double)__atomic_exchange_n(
								&latest_ns, 0, __ATOMIC_RELAXED) /
								1e6);
}
