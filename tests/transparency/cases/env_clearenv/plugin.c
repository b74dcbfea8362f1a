#include <assert.h>

long step(long n);

void work(void)
{
	for (long i = 0; i < 100; i++)
		assert(step(i) == i + 1);
}
