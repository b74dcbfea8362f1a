/*
 * Usage: calls SHAPE BATCHES CALLS_PER_BATCH [THREADS]
 * Prints the nanoseconds per call in the slowest thread. Its batch at the first quartile counts,
 * as other work on the machine only ever slows a batch.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "measuring.h"

long leaf(long n);
long descend_even(long depth);

#ifdef __x86_64__
#define read_counter() __builtin_ia32_rdtsc()
#define fence() __builtin_ia32_lfence()
#else
#define fence() __asm__ volatile("isb" ::: "memory")
static inline uint64_t read_counter(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}
#endif

enum {
	SITES = 1000,
	DEPTH = 100,
	MAX_THREADS = 1024
};

static volatile uint64_t elapsed_ticks;

static void call_simply(long calls)
{
	for (long i = 0; i < calls; i++)
		leaf(i);
}

/* The string is on the heap, so the recorder must ask the kernel whether it can be read. */
static void call_with_string(long calls)
{
	char *path = strdup("/var/www/html/images/logo.png");

	for (long i = 0; i < calls; i++)
		leaf((long)path);
	free(path);
}

static void call_between_bare_reads(long calls)
{
	for (long i = 0; i < calls; i++) {
		uint64_t start = read_counter();

		leaf(i);
		elapsed_ticks = read_counter() - start;
	}
}

static void call_between_fenced_reads(long calls)
{
	for (long i = 0; i < calls; i++) {
		fence();
		uint64_t start = read_counter();
		fence();
		leaf(i);
		fence();
		elapsed_ticks = read_counter() - start;
	}
}

#define TEN_TIMES(code) code code code code code code code code code code

static void call_from_many_sites(long calls)
{
	for (long i = 0; i < calls; i += SITES) {
		TEN_TIMES(TEN_TIMES(TEN_TIMES(leaf(i);)))
	}
}

static void call_deeply(long calls)
{
	for (long i = 0; i < calls; i += DEPTH)
		descend_even(DEPTH);
}

static const struct shape {
	const char *name;
	void (*call)(long calls);
} shapes[] = {
	{ "simple", call_simply },	     { "string", call_with_string },
	{ "bare", call_between_bare_reads }, { "fenced", call_between_fenced_reads },
	{ "sites", call_from_many_sites },   { "deep", call_deeply },
};

static const struct shape *shape;
static long batches, calls_per_batch;
static pthread_barrier_t all_threads;

static void *run_batches(void *result_ns)
{
	double batch_ns[batches];

	pthread_barrier_wait(&all_threads);
	for (long i = 0; i < batches; i++) {
		double start_ns = now_ns();

		shape->call(calls_per_batch);
		batch_ns[i] = now_ns() - start_ns;
	}
	/* No thread may hand its memory on to another. */
	pthread_barrier_wait(&all_threads);
	qsort(batch_ns, batches, sizeof(*batch_ns), compare_doubles);
	*(double *)result_ns = batch_ns[batches / 4] / calls_per_batch;
	return NULL;
}

static double run_threads(long count)
{
	static pthread_t threads[MAX_THREADS];
	static double results_ns[MAX_THREADS];

	pthread_barrier_init(&all_threads, NULL, count);
	for (long i = 1; i < count; i++)
		if (pthread_create(&threads[i], NULL, run_batches, &results_ns[i]))
			abort();
	run_batches(&results_ns[0]);
	for (long i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	qsort(results_ns, count, sizeof(*results_ns), compare_doubles);
	return results_ns[count - 1];
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++)
		if (strcmp(argv[1], shapes[i].name) == 0)
			shape = &shapes[i];
	batches = strtol(argv[2], NULL, 10);
	calls_per_batch = strtol(argv[3], NULL, 10);
	long threads = argc > 4 ? strtol(argv[4], NULL, 10) : 1;

	if (!shape || batches < 1 || threads < 1 || threads > MAX_THREADS)
		return 2;
	printf("%.3f\n", run_threads(threads));
	return 0;
}
