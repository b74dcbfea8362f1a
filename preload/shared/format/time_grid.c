#include "shared/format/time_grid.h"

/* A new interval's length doubles after 1, 4 and 16 seconds, and is then a quarter second. */
#define FIRST_LEVEL_UNTIL_BITS 5
#define BITS_PER_FINEST_LEVEL 2
#define COARSEST_FINEST_LEVEL 3

/* About this many intervals are shared among the lengths from the newest's up to the oldest's. */
#define SHARED_INTERVALS 64
#define LEAST_INTERVALS_PER_LEVEL 4
/* The oldest interval is a small part of the run, so this many of the longest lengths go unused. */
#define UNUSED_LEVELS 4

static unsigned log2_of(uint32_t number)
{
	return 31 - __builtin_clz(number | 1);
}

uint32_t grid_moment_of(const struct trace_header *header, uint64_t ticks)
{
	uint64_t moment = ticks > header->start_ticks
				  ? (ticks - header->start_ticks) / header->moment_ticks
				  : 0;

	return moment < UINT32_MAX ? moment : UINT32_MAX;
}

uint64_t grid_ticks_of(const struct trace_header *header, uint64_t moment)
{
	return header->start_ticks + moment * header->moment_ticks;
}

static unsigned finest_level(uint32_t moment)
{
	if (log2_of(moment) < FIRST_LEVEL_UNTIL_BITS)
		return 0;

	unsigned level = 1 + (log2_of(moment) - FIRST_LEVEL_UNTIL_BITS) / BITS_PER_FINEST_LEVEL;

	return level < COARSEST_FINEST_LEVEL ? level : COARSEST_FINEST_LEVEL;
}

/* Two intervals become one when it would have ended this many of its own lengths ago. */
static uint32_t lengths_before_merging(uint32_t now)
{
	unsigned levels = log2_of(now >> COARSEST_FINEST_LEVEL) + 1;
	uint32_t lengths = SHARED_INTERVALS / (levels > UNUSED_LEVELS ? levels - UNUSED_LEVELS : 1);

	return lengths > LEAST_INTERVALS_PER_LEVEL ? lengths : LEAST_INTERVALS_PER_LEVEL;
}

struct grid_interval grid_interval_at(uint32_t moment, uint32_t now)
{
	const unsigned finest = finest_level(moment);
	const uint64_t lengths = lengths_before_merging(now);
	unsigned level = moment < now ? log2_of((now - moment) / (uint32_t)lengths) : 0;

	while (level > finest && ((moment >> level) + 1 + lengths) << level > now)
		level--;
	if (level < finest)
		level = finest;
	return (struct grid_interval){ moment >> level << level, 1U << level };
}
