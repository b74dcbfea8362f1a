#include "burn.h"

namespace shapes
{
APART void area(int ms)
{
	FOR_MS(ms)
	SPIN();
}

APART void area(long ms, char)
{
	FOR_MS(ms)
	SPIN();
}
} // namespace shapes

int main()
{
	shapes::area(3 * BURN_MS);
	shapes::area(BURN_MS, 0);
}
