/*
 * Pairs of versions of one short function, which trade latency against throughput. Build with
 * -DVERSION=0 or 1. The argument names the function, and the output is the CPU time of its loop.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifndef VERSION
#define VERSION 0
#endif

#define KEPT __attribute__((noinline))
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

enum {
	KEYS = 1 << 17,
	SEARCHES = 500000,
	MIXES = 3000000,
	CHAINED_STEPS = 16,
	WIDE_STEPS = 7,
	LANES = 8
};

static uint32_t keys[KEYS];

/* Without branches nothing is mispredicted and searches overlap, but no load starts early. */
KEPT uint64_t search(uint64_t hash)
{
	const uint32_t *base = keys;
	uint32_t key = hash % (2 * KEYS);

	for (size_t half = KEYS / 2; half; half /= 2) {
		if (VERSION) {
			base += half & -(size_t)(base[half] <= key);
		} else if (base[half] <= key) {
			base += half;
			OPAQUE(base);
		}
	}
	return base - keys;
}

/* A chain of multiplies leaves the CPU idle for its neighbours. Many at once finish sooner. */
KEPT uint64_t mix(uint64_t hash)
{
	uint64_t lanes[LANES];
	int lane_count = VERSION ? 1 : LANES;
	uint64_t result = 0;

#pragma GCC unroll 8
	for (int lane = 0; lane < lane_count; lane++) {
		lanes[lane] = hash + lane;
#pragma GCC unroll 32
		for (int step = 0; step < (VERSION ? 2 * CHAINED_STEPS : 2 * WIDE_STEPS); step++) {
			lanes[lane] *= lanes[lane];
			OPAQUE(lanes[lane]);
		}
		result ^= lanes[lane];
	}
	return result;
}

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	int searches = argc > 1 && !strcmp(argv[1], "search");
	uint64_t sum = 0;

	for (uint32_t i = 0; i < KEYS; i++)
		keys[i] = 2 * i;

	double start_ms = cpu_ms();

	for (uint64_t i = 0; i < (searches ? SEARCHES : MIXES); i++) {
		uint64_t hash = i * 0x9e3779b97f4a7c15;

		hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9 >> 32;
		sum += searches ? search(hash) : mix(hash);
	}
	OPAQUE(sum);
	printf("%.3f\n", cpu_ms() - start_ms);
}
