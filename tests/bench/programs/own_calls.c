/*
 * Usage: own_calls imported|own|own-global BATCHES CALLS_PER_BATCH
 * Prints the nanoseconds per call of the median batch.
 */
#include <stdio.h>
#include <string.h>

#include "measuring.h"

long leaf(long n);

static long total;

/* The twin of the library's leaf(). */
__attribute__((noinline)) static long own_leaf(long n)
{
	__asm__ volatile("");
	return n + 1;
}

/* Its first instruction is rip-relative, which takes the most work to move. */
__attribute__((noinline)) static long own_global(long n)
{
	return *(volatile long *)&total + n;
}

static void call(const char *kind, long calls)
{
	long sum = 0;

	if (strcmp(kind, "imported") == 0)
		for (long i = 0; i < calls; i++)
			sum += leaf(i);
	else if (strcmp(kind, "own") == 0)
		for (long i = 0; i < calls; i++)
			sum += own_leaf(i);
	else
		for (long i = 0; i < calls; i++)
			sum += own_global(i);
	total = sum;
}

int main(int argc, char **argv)
{
	long batches = argc > 3 ? strtol(argv[2], NULL, 10) : 0;

	if (batches < 1)
		return 2;

	long calls = strtol(argv[3], NULL, 10);
	double batch_ns[batches];

	for (long i = 0; i < batches; i++) {
		double start_ns = now_ns();

		call(argv[1], calls);
		batch_ns[i] = now_ns() - start_ns;
	}
	printf("%.3f\n", median_of(batch_ns, batches) / calls);
	return 0;
}
