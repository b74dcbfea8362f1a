/*
 * Local functions whose signatures an optimiser likes to change. Prints the values that the source
 * gives them, each as `FUNCTION:VALUE NUMBER`.
 */
#include <stdio.h>

#define LOCAL static __attribute__((noinline))

static volatile long one = 1;
static volatile long sink;

LOCAL long ignored(long count)
{
	sink += count;
	return count + 41;
}

LOCAL long constant(long count)
{
	sink -= count;
	return 77;
}

LOCAL void shifted(long unused, long second, long third)
{
	(void)unused;
	sink += second * third;
}

LOCAL void plain(long count)
{
	sink ^= count;
}

int main(void)
{
	ignored(one);
	sink = constant(one);
	shifted(one, one + 1, one + 2);
	plain(one + 4);
	puts("ignored:ret 42\nconstant:ret 77\nshifted:arg2 2\nplain:arg1 5");
}
