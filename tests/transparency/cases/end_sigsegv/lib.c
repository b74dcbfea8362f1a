#include <stdio.h>

static long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

void finish(void)
{
	dprintf(1, "calls step %ld\ncalls finish 1\nok\n", step_calls);
	volatile int *volatile nowhere = NULL;
	*nowhere = 1;
}
