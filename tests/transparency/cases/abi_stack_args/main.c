#include "lib.h"
#include <assert.h>
#include <stdio.h>

#define THREE(x) (x), (x) + 1, (x) + 2
#define TWELVE(x) THREE(x), THREE((x) + 3), THREE((x) + 6), THREE((x) + 9)

int main(void)
{
	for (long i = 0; i < 1000; i++) {
		long n = i << 40;
		double x = i + 0.25;
		assert(many_longs(TWELVE(n), TWELVE(n + 12)) == 2 * n + 23);
		assert(many_doubles(TWELVE(x)) == 2 * x + 11);
	}
	printf("calls many_longs %ld\ncalls many_doubles %ld\nok\n", many_longs_calls,
	       many_doubles_calls);
}
