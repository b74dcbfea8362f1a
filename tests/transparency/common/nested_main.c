#include <assert.h>
#include <stdio.h>

extern long outer_calls, inner_calls;
long inner(long n);
long outer(long n);

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(outer(i) == 3 * i + 1 && inner(i) == 3 * i);
	printf("calls outer %ld\ncalls inner %ld\nok\n", outer_calls, inner_calls);
}
