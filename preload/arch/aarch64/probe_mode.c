/* There is one probe, and it leaves every choice to C. */
#include "arch/arch.h"

const void *arch_probe_init(struct arch_probe_mode mode)
{
	(void)mode;
	return arch_enter_general;
}
