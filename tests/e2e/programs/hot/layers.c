#include "../annotate/burn.h"

APART static void inner(void)
{
	FOR_MS(3 * BURN_MS)
	SPIN();
}

void outer(void)
{
	inner();
	__asm__ volatile("");
}

int tiny(int number)
{
	return number + 1;
}
