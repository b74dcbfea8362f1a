#include "lib.h"

long weigh_calls;

vec weigh(vec a, vec b, vec c, vec d, vec e, vec f, vec g, vec h)
{
	weigh_calls++;
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
