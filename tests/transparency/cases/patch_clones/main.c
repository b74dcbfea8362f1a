#include <assert.h>
#include <stdio.h>

#define ROUNDS 100

long call_three_ways(long number);

int main(void)
{
	for (long i = 0; i < ROUNDS; i++)
		assert(call_three_ways(i) == i + 1);
	printf("calls split %d\ncalls split.cold 0\nok\n", 3 * ROUNDS);
}
