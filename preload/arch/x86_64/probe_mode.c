/* Chooses among the assembly probes. */
#include "arch/arch.h"

#pragma GCC visibility push(hidden)
extern const char arch_enter_fenced[], arch_enter_fenced_sampled[];
extern const char arch_enter_unfenced[], arch_enter_unfenced_sampled[];
#pragma GCC visibility pop

uint8_t arch_leave_mode;

const void *arch_probe_init(struct arch_probe_mode mode)
{
	arch_leave_mode = (mode.fenced ? 0 : LEAVE_UNFENCED) | (mode.sampled ? LEAVE_SAMPLED : 0) |
			  (mode.general ? LEAVE_GENERAL : 0);
	if (mode.general)
		return arch_enter_general;
	if (mode.sampled)
		return mode.fenced ? arch_enter_fenced_sampled : arch_enter_unfenced_sampled;
	return mode.fenced ? arch_enter_fenced : arch_enter_unfenced;
}
