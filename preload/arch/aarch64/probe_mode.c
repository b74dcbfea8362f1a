/* There is one probe, and it leaves every choice to C. */
#include "arch/arch.h"

struct arch_probes arch_probe_init(struct arch_probe_mode mode)
{
	(void)mode;
	return (struct arch_probes){ arch_enter_general, NULL };
}

void arch_set_wary(bool is_wary)
{
	(void)is_wary;
}
