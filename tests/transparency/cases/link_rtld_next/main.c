#include <assert.h>
#include <stdio.h>

extern long leaf_calls;
long compute(long n);

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(compute(i) == 1000 * i + 321);
	printf("calls leaf %ld\nok\n", leaf_calls);
}
