#include <stdatomic.h>

atomic_long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}
