#include "dense.h"
#include <unistd.h>

#define OPAQUE(variable) __asm__ volatile("" : "+r"(variable))

long tiny(long number)
{
	OPAQUE(number);
	return number + 1;
}

long calls_tiny_twice(long number)
{
	number = tiny(tiny(number));
	OPAQUE(number);
	return number;
}

long jumps_to_tiny(long number)
{
	return tiny(number + 1);
}

__attribute__((noinline)) long recurse(long depth)
{
	depth = depth ? recurse(depth - 1) : spin(200);
	OPAQUE(depth);
	return depth;
}

long sleep_for(long microseconds)
{
	return microseconds ? usleep(microseconds) + 1 : 0;
}

static __attribute__((noinline)) long inner_helper(long microseconds)
{
	return usleep(microseconds) + 1;
}

static __attribute__((noinline)) long helper(long microseconds)
{
	return inner_helper(microseconds) + 1;
}

long sleep_in_helper(long microseconds)
{
	return microseconds ? helper(microseconds) + 1 : 0;
}

long spin(long rounds)
{
	long value = 1;

	while (rounds--) {
		value *= value + 1;
		OPAQUE(value);
	}
	return value;
}

__attribute__((noinline)) long fibonacci(long number)
{
	if (number > 1)
		number = fibonacci(number - 1) + fibonacci(number - 2);
	OPAQUE(number);
	return number;
}
