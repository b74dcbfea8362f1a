#include "random.h"

#include <math.h>
#include <stdlib.h>

struct random random_seeded(uint32_t seed)
{
	const char *variation = getenv("TEST_SEED");
	struct random random = { { variation ? strtoul(variation, NULL, 0) : 0, seed,
				   seed >> 16 } };

	/* Neighbouring seeds begin with similar numbers. */
	random_u64(&random);
	return random;
}

uint64_t random_u64(struct random *random)
{
	uint64_t high = (uint32_t)jrand48(random->state);

	return high << 32 | (uint32_t)jrand48(random->state);
}

uint64_t random_below(struct random *random, uint64_t limit)
{
	/* The generator's high bits are its best. */
	return (unsigned __int128)random_u64(random) * limit >> 64;
}

uint64_t random_magnitude(struct random *random)
{
	uint64_t dropped_bits = random_below(random, 64);

	return random_u64(random) >> dropped_bits;
}

double random_fraction(struct random *random)
{
	return erand48(random->state);
}

double random_normal(struct random *random)
{
	return sqrt(-2 * log(1 - random_fraction(random))) *
	       cos(2 * M_PI * random_fraction(random));
}

void random_fill(struct random *random, void *buffer, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		((uint8_t *)buffer)[i] = random_below(random, UINT8_MAX + 1);
}
