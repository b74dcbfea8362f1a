#include "ticks.h"

void tick(long *entered)
{
	if (entered)
		++*(volatile long *)entered;
}

/* gcc would otherwise turn the recursion into a local call, or a loop. */
void (*volatile nest_again)(int depth, long *began, long *entered) = nest;

void nest(int depth, long *began, long *entered)
{
	if (depth)
		nest_again(depth - 1, began, entered);
	++*(volatile long *)began;
	tick(entered);
	__asm__ volatile("");
}

void during(void (*callback)(void))
{
	callback();
	__asm__ volatile("");
}
