#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>

extern long step_calls;
long step(long n);

int main(void)
{
	assert(mlockall(MCL_FUTURE) == 0);
	for (long i = 0; i < 100000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
