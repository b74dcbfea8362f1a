/* Built twice, with two names for INNER and frames of two sizes. */
#include "summit.h"

#ifndef ROOM
#define ROOM 16
#endif

FRAME void INNER(void)
{
	volatile char room[ROOM];

	room[0] = 1;
	summit(room[0]);
	STAY();
}

void enter_plugin(void)
{
	INNER();
	STAY();
}
