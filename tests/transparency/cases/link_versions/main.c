#include <assert.h>
#include <stdio.h>

extern long scale_calls;
long scale(long n);
long scale_v1(long n);
__asm__(".symver scale_v1, scale@V1");

int main(void)
{
	for (long i = 0; i < 100; i++)
		assert(scale_v1(i) == 2 * i);
	for (long i = 0; i < 1000; i++)
		assert(scale(i) == 3 * i);
	printf("calls scale %ld\nok\n", scale_calls);
}
