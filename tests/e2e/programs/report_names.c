/* Times regions whose names are awkward for a terminal, a spreadsheet or JSON. */
#include <tscprof.h>

#define REGION(name)         \
	TSCPROF_BEGIN(name); \
	TSCPROF_END(name)

int main(void)
{
	REGION("=1+2,\"x\"");
	REGION("red\033[31m\xff");
	REGION("a_name_that_is_much_too_long_for_any_narrow_terminal_to_hold_beside_its_figures");
	return 0;
}
