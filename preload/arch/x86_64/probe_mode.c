/* Chooses among the assembly probes. */
#include "arch/arch.h"

#pragma GCC visibility push(hidden)
extern const char arch_enter_fenced[], arch_enter_fenced_resume[];
extern const char arch_enter_unfenced[], arch_enter_unfenced_resume[];
#pragma GCC visibility pop

uint8_t arch_leave_mode;

struct arch_probes arch_probe_init(struct arch_probe_mode mode)
{
	arch_leave_mode = mode.general ? LEAVE_GENERAL : mode.fenced ? 0 : LEAVE_UNFENCED;
	if (mode.general)
		return (struct arch_probes){ arch_enter_general, NULL };
	if (mode.fenced)
		return (struct arch_probes){ arch_enter_fenced, arch_enter_fenced_resume };
	return (struct arch_probes){ arch_enter_unfenced, arch_enter_unfenced_resume };
}

void arch_set_wary(bool is_wary)
{
	if (is_wary)
		__atomic_or_fetch(&arch_leave_mode, LEAVE_WARY, __ATOMIC_SEQ_CST);
	else
		__atomic_and_fetch(&arch_leave_mode, ~LEAVE_WARY, __ATOMIC_SEQ_CST);
}
