#include <assert.h>
#include <stdio.h>

extern long step_calls;
long step(long n);

__attribute__((constructor)) static void start_program(void)
{
	for (long i = 0; i < 10; i++)
		assert(step(i) == i + 1);
}

int main(void)
{
	assert(step(0) == 1);
	printf("calls step %ld\nok\n", step_calls);
}
