#include <assert.h>

extern long prepare_calls;
long step(long n);

long prepare(long n)
{
	prepare_calls++;
	return 2 * step(n);
}

__attribute__((constructor)) static void start(void)
{
	for (long i = 0; i < 100; i++)
		assert(prepare(i) == 2 * i + 2);
}

__attribute__((destructor)) static void stop(void)
{
	for (long i = 0; i < 10; i++)
		assert(step(i) == i + 1);
}
