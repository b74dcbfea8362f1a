#include <assert.h>
#include <stdio.h>

extern long scale_calls;
long scale(long n);
long scale_and_add(long n);

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(scale(i) == 3 * i && scale_and_add(i) == 3 * i + 1);
	printf("calls scale %ld\nok\n", scale_calls);
}
