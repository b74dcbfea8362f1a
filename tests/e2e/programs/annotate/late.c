/* One function whose loop lies far from its start and a long call, and one that is left untimed. */
#include "burn.h"

APART static void a_callee_whose_name_is_as_long_as_that_of_many_a_function_template(void)
{
	__asm__ volatile("");
}

APART static void late_loop(void)
{
	a_callee_whose_name_is_as_long_as_that_of_many_a_function_template();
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
