#include "callees.h"
#include <unistd.h>

#define NAP_MICROSECONDS 2000

long leaf(long n)
{
	return n + 1;
}

long same_code_as_leaf(long n) __attribute__((alias("leaf")));

long calls_leaf_twice(long n)
{
	return leaf(leaf(n)) + 1;
}

long apply(long (*function)(long), long n)
{
	return function(n) + 1;
}

void nap(long microseconds)
{
	usleep(microseconds);
}

long ping(long depth)
{
	if (!depth)
		nap(NAP_MICROSECONDS);
	return depth ? pong(depth - 1) + 1 : 0;
}

long pong(long depth)
{
	return ping(depth) + 1;
}

void nap_or_jump(jmp_buf *target)
{
	if (target)
		longjmp(*target, 1);
	nap(NAP_MICROSECONDS);
}
