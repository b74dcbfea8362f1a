#include <assert.h>
#include <stdio.h>

extern long step_calls;
long step(long n);

int main(void)
{
	for (long i = 0; i < 10000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
