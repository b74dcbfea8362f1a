#include "lib.h"
#include <assert.h>
#include <stdio.h>

int main(void)
{
	struct block a, b;
	for (int i = 0; i < WORDS; i++) {
		a.word[i] = i;
		b.word[i] = 7 * i;
	}
	for (long bias = 0; bias < 200; bias++) {
		struct block sum = add_blocks(a, bias, b);
		for (int i = 0; i < WORDS; i++)
			assert(sum.word[i] == 8 * i + bias && a.word[i] == i);
	}
	printf("calls add_blocks %ld\nok\n", add_blocks_calls);
}
