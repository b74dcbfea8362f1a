#include "lib.h"

long add_blocks_calls;

struct block add_blocks(struct block a, long bias, struct block b)
{
	add_blocks_calls++;
	for (int i = 0; i < WORDS; i++)
		a.word[i] += b.word[i] + bias;
	return a;
}
