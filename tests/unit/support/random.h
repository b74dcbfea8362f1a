/* Repeatable random numbers for property tests. TEST_SEED in the environment varies them all. */
#ifndef TSCPROF_TESTS_RANDOM_H
#define TSCPROF_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
	unsigned short state[3];
};

struct random random_seeded(uint32_t seed);
uint64_t random_u64(struct random *random);
/* From 0 to limit - 1. */
uint64_t random_below(struct random *random, uint64_t limit);
/* Every bit length is equally likely, so small and huge values both turn up. */
uint64_t random_magnitude(struct random *random);
/* From 0 up to, but not including, 1. */
double random_fraction(struct random *random);
/* With a mean of 0 and a standard deviation of 1. */
double random_normal(struct random *random);
void random_fill(struct random *random, void *buffer, size_t bytes);

#endif
