/* Runs what random_functions.awk wrote. Prints a hash of the results, then each one's own count. */
#include <stdio.h>

#define INPUTS 8

extern unsigned long (*const functions[])(unsigned long number);
extern unsigned long counts[];
extern unsigned long state;

int main(void)
{
	unsigned long hash = 0;

	for (int i = 0; functions[i]; i++)
		for (int input = 0; input < INPUTS; input++)
			hash = hash * 31 + functions[i](hash >> input);
	printf("%lx\n", hash ^ state);
	for (int i = 0; functions[i]; i++)
		printf("random_%d %lu\n", i, counts[i]);
}
