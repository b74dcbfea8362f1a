/*
 * The worst case for any probe: cache misses that overlap, behind a one-line function. Prints the
 * percentage of its run that they took.
 */
#include "measuring.h"
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum {
	SLOTS = 1 << 23,
	FETCHES = 4000000,
	STEPS = 200000000
};

uint64_t slots[SLOTS];

KEPT uint64_t fetch(uint64_t hash)
{
	return slots[hash % SLOTS];
}

KEPT uint64_t gather(void)
{
	uint64_t sum = 0;

	for (uint64_t i = 0; i < FETCHES; i++) {
		uint64_t hash = i * 0x9e3779b97f4a7c15;

		hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9;
		sum += fetch(hash ^ hash >> 29);
	}
	return sum;
}

KEPT uint64_t churn(uint64_t value)
{
	for (int i = 0; i < STEPS; i++)
		value *= value + 1;
	return value;
}

int main(void)
{
	double start_ns = now_ns();

	memset(slots, 1, sizeof(slots));

	double before_ns = now_ns();
	volatile uint64_t result = gather();
	double gather_ns = now_ns() - before_ns;

	result = churn(result);
	printf("%.2f\n", 100 * gather_ns / (now_ns() - start_ns));
}
