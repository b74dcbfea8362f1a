/* allocations COUNT: allocates and frees so many times, always from one stack of about 22 frames.
 */
#include <stdlib.h>

#define LEVELS 18
#define BYTES 48

static __attribute__((noinline)) void allocate(void)
{
	void *volatile memory = malloc(BYTES);

	free(memory);
	__asm__ volatile("");
}

static __attribute__((noinline)) void descend(int levels, long count)
{
	if (levels > 1)
		descend(levels - 1, count);
	while (levels == 1 && count--)
		allocate();
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	descend(LEVELS, strtol(argv[1], NULL, 10));
	return 0;
}
