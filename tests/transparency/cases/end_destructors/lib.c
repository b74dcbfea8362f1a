#include <assert.h>
#include <stdio.h>

static long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

__attribute__((destructor)) static void stop_library(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
