#include "lib.h"

int halve_calls;

VECTOR_CONVENTION lanes halve_lanes(lanes values)
{
	return values / 2;
}

double halve(double value)
{
	halve_calls++;
	return value / 2;
}
