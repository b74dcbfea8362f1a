#include "lib.h"
#include <assert.h>
#include <stdio.h>

int main(void)
{
	/* Enough calls to take a profiler through its slow paths, which may clear upper lanes. */
	for (int i = 0; i < 100000; i++) {
		vec v = { i + 1, i + 2, i + 3, i + 4 };
		vec sum = weigh(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
		for (int lane = 0; lane < LANES; lane++)
			assert(sum[lane] == 36 * v[lane] + 168);
	}
	printf("calls weigh %ld\nok\n", weigh_calls);
}
