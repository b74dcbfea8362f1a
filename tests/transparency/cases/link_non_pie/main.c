#include <assert.h>
#include <stdio.h>

extern long step_calls;
long step(long n);
long (*step_address(void))(long);

int main(void)
{
	long (*volatile mine)(long) = step;
	long (*volatile theirs)(long) = step_address();
	assert(mine == theirs);
	for (long i = 0; i < 1000; i++)
		assert(step(mine(theirs(i))) == i + 3);
	printf("calls step %ld\nok\n", step_calls);
}
