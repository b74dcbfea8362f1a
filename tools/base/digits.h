/* Integers as text, for writers that would spend most of their time in printf. */
#ifndef TSCPROF_TOOLS_BASE_DIGITS_H
#define TSCPROF_TOOLS_BASE_DIGITS_H

#include <stddef.h>
#include <stdint.h>

/* Each returns the end, where it has put no NUL. */
static inline char *digits_put_padded(char *out, uint64_t number, size_t count)
{
	for (size_t i = count; i--; number /= 10)
		out[i] = (char)('0' + number % 10);
	return out + count;
}

static inline char *digits_put(char *out, int64_t number)
{
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	size_t count = 1;

	if (number < 0)
		*out++ = '-';
	for (uint64_t limit = 10; size >= limit; limit *= 10)
		count++;
	return digits_put_padded(out, size, count);
}

#endif
