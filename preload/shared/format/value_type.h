/* Turns a register or a stack slot into the integer that the program meant by it. */
#ifndef TSCPROF_SHARED_FORMAT_VALUE_TYPE_H
#define TSCPROF_SHARED_FORMAT_VALUE_TYPE_H

#include "shared/format/trace_format.h"
#include <limits.h>

/* The lowest error code in the kernel's convention, which libraries follow too. */
#define VALUE_LOWEST_ERROR (-4095)

static inline _Bool value_is_tuple(uint32_t source)
{
	return (source & VALUE_SOURCE_MASK) == VALUE_SOURCE_TUPLE;
}

static inline _Bool value_is_never_at_entry(uint32_t source)
{
	return source == VALUE_SOURCE_NONE || (source & VALUE_SOURCE_MASK) == VALUE_SOURCE_RETURN;
}

/* Returns 0 if no type was given. */
static inline unsigned value_bytes(uint32_t source)
{
	return source >> VALUE_BYTES_SHIFT & VALUE_BYTES_MASK;
}

/*
 * The ABIs leave the bits above a narrow integer undefined. Compilers mostly clear them, so that
 * without a type, a word just below 2^32 is far more often a negative int than a size.
 */
static inline uint64_t value_of_word(uint32_t source, uint64_t word)
{
	if (!value_bytes(source))
		return word >= (uint32_t)VALUE_LOWEST_ERROR && word <= UINT32_MAX
			       ? (uint64_t)(int32_t)word
			       : word;

	unsigned spare_bits = CHAR_BIT * (sizeof(word) - value_bytes(source));

	word <<= spare_bits;
	return source & VALUE_IS_UNSIGNED ? word >> spare_bits
					  : (uint64_t)((int64_t)word >> spare_bits);
}

#endif
