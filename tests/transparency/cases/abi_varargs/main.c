#include <assert.h>
#include <stdio.h>

extern long sum_pairs_calls, read_al_calls;
double sum_pairs(int pairs, ...);
int read_al(int unused, ...);

int main(void)
{
	for (int i = 0; i < 500; i++) {
		double x = i + 0.5;
		assert(sum_pairs(10, 1L, x, 2L, x + 1, 3L, x + 2, 4L, x + 3, 5L, x + 4, 6L, x + 5,
				 7L, x + 6, 8L, x + 7, 9L, x + 8, 10L, x + 9) == 55 * x + 330);
		assert(read_al(0, 1, 2) == 0);
		assert(read_al(0, x, 1, x, x) == 3);
		assert(read_al(0, x, x, x, x, x, x, x, x, x, x) == 8);
	}
	printf("calls sum_pairs %ld\ncalls read_al %ld\nok\n", sum_pairs_calls, read_al_calls);
}
