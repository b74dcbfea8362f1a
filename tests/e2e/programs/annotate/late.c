/* One function whose loop lies far from its start, and one that is left untimed. */
#include "burn.h"

APART static void late_loop(void)
{
	__asm__ volatile(".rept 200\nnop\n.endr");
	FOR_MS(BURN_MS)
	SPIN();
}

APART static void untimed(void)
{
	FOR_MS(BURN_MS)
	SPIN();
}

int main(void)
{
	late_loop();
	untimed();
	return 0;
}
