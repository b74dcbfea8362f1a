#include "lib.h"

long exchange_state_calls;

struct fp_state exchange_state(struct fp_state next)
{
	struct fp_state previous = get_state();
	exchange_state_calls++;
	set_state(next);
	return previous;
}
