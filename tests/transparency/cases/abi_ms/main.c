#include <assert.h>
#include <stdio.h>

extern long mix_calls;
__attribute__((ms_abi)) double mix(long a, double b, long c, double d, long e, double f);

int main(void)
{
	for (long i = 0; i < 50000; i++) {
		long in_rsi = i + 1, in_rdi = i + 2;
		register double in_xmm6 __asm__("xmm6") = i + 3;

		__asm__ volatile("" : "+S"(in_rsi), "+D"(in_rdi), "+x"(in_xmm6));
		double sum = mix(i, i + 1, i + 2, i + 3, i + 4, i + 5);
		__asm__ volatile("" : "+S"(in_rsi), "+D"(in_rdi), "+x"(in_xmm6));
		assert(sum == 21 * i + 70);
		assert(in_rsi == i + 1 && in_rdi == i + 2 && in_xmm6 == i + 3);
	}
	printf("calls mix %ld\nok\n", mix_calls);
}
