#include <assert.h>
#include <fenv.h>
#include <stdio.h>

extern long add_long_calls, negate_calls;
long double add_long(long double a, long double b);
long negate(long n);

int main(void)
{
	feclearexcept(FE_ALL_EXCEPT);
	for (long i = 0; i < 1000; i++) {
		assert(add_long(0x1p63L, i) - 0x1p63L == i);
		assert(negate(i) == -i); /* returns with an empty x87 stack */
	}
	assert(!fetestexcept(FE_INVALID)); /* raised by x87 stack overflow and underflow */
	printf("calls add_long %ld\ncalls negate %ld\nok\n", add_long_calls, negate_calls);
}
