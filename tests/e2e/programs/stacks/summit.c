#include "summit.h"
#include <unistd.h>

void summit(long size)
{
	__asm__ volatile("" ::"r"(size));
}

void nap(long microseconds)
{
	if (microseconds)
		usleep(microseconds);
	STAY();
}

void relay(void (*callback)(void))
{
	callback();
	STAY();
}

void leap(long size)
{
	summit(size);
}

void vault(long size)
{
	leap(size);
}
