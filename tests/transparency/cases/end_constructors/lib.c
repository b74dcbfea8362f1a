#include <assert.h>

long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

__attribute__((constructor)) static void start_library(void)
{
	for (long i = 0; i < 100; i++)
		assert(step(i) == i + 1);
}
