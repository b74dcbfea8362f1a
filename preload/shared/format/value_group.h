/* Groups recorded values by powers of two: 0, 1, 2-3, 4-7 and so on, and the same below zero. */
#ifndef TSCPROF_SHARED_FORMAT_VALUE_GROUP_H
#define TSCPROF_SHARED_FORMAT_VALUE_GROUP_H

#include <stdint.h>

/* A function's first distinct values in a thread are kept exactly; later ones only by group. */
#define VALUE_EXACT_LIMIT 64

/* The member of the value's group that is nearest to zero. */
static inline int64_t value_group(int64_t value)
{
	if (value == 0)
		return 0;

	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	uint64_t power = 1ULL << (63 - __builtin_clzll(magnitude));

	return (int64_t)(value < 0 ? -power : power);
}

#endif
