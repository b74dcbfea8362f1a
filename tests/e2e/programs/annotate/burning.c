/* A library in which only one of two busy functions is exported. */
#include "burn.h"

APART static void unexported(void)
{
	FOR_MS(BURN_MS)
	SPIN();
}

void exported(void)
{
	unexported();
	FOR_MS(BURN_MS)
	SPIN();
}
