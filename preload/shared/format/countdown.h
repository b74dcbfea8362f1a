/*
 * A countdown's word holds two numbers, so that one instruction changes both and a kill cannot fall
 * between. The low 16 bits, signed, say how many more calls may be skipped; a stub takes 1 from
 * them for each. The rest is how many were ever allowed. The difference is the exact count.
 */
#ifndef TSCPROF_SHARED_FORMAT_COUNTDOWN_H
#define TSCPROF_SHARED_FORMAT_COUNTDOWN_H

#define COUNTDOWN_LEFT_BITS 16

/* Adding a multiple of this changes the calls that are left, and not the count. */
#define COUNTDOWN_ALLOW_ONE ((1 << COUNTDOWN_LEFT_BITS) + 1)
/* Adding this changes the count, and not the calls that are left. */
#define COUNTDOWN_COUNT_ONE (1 << COUNTDOWN_LEFT_BITS)

#ifndef __ASSEMBLER__

#include <stdint.h>

static inline int countdown_left(uint64_t word)
{
	return (int16_t)word;
}

static inline uint64_t countdown_skipped_calls(uint64_t word)
{
	return (uint64_t)((int64_t)(word - countdown_left(word)) >> COUNTDOWN_LEFT_BITS) -
	       countdown_left(word);
}

#endif

#endif
