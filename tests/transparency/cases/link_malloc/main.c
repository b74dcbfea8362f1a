#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
	static char buffer[256];
	long allocations = 0;
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer); /* or printf would allocate one */

	for (int i = 0; i < 1000; i++, allocations++) {
		char *block = malloc(i + 1);
		assert(block);
		free(memset(block, 1, i + 1));
	}
	for (int i = 0; i < 100; i++, allocations++) {
		char *copy = strdup("text");
		assert(copy && strcmp(copy, "text") == 0);
		free(copy);
	}
	printf("calls malloc %ld\nok\n", allocations);
}
