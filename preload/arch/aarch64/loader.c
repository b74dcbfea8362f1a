/* Recognises the few instructions that we need in the loader and in its callers. */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define TRAMPOLINE_SEARCH_WORDS 32
#define SUB_X1_0XC0 0xd1030021
#define LSR_X1_3 0xd343fc21

#define FEATURE_GUARDED_CONTROL_STACK 1

/* The trampoline ends its sum for the relocation's offset with these two, and calls. */
arch_fixup *arch_find_fixup(uintptr_t trampoline)
{
	const uint32_t *code = instruction_from(trampoline);

	for (const uint32_t *at = code; at < code + TRAMPOLINE_SEARCH_WORDS; at++)
		if (at[0] == SUB_X1_0XC0 && at[1] == LSR_X1_3 && instruction_is(at[2], OP_BL))
			return (arch_fixup *)instruction_callee(&at[2]);
	return NULL;
}

bool arch_can_return_elsewhere(void)
{
	register uint64_t absent __asm__("x16") = FEATURE_GUARDED_CONTROL_STACK;

	/* chkfeat clears the bits of features that are on, and does nothing on older CPUs. */
	__asm__ volatile("hint 40" : "+r"(absent));
	return absent;
}
