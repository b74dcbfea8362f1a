#include <assert.h>
#include <stdlib.h>

long step(long n);

__attribute__((destructor)) static void stop_program(void)
{
	for (long i = 0; i < 100; i++)
		assert(step(i) == i + 1);
}

static void after_main(void)
{
	for (long i = 0; i < 10; i++)
		assert(step(i) == i + 1);
}

int main(void)
{
	assert(atexit(after_main) == 0);
	assert(step(0) == 1);
}
