/* Recognises the few instructions that we need in the loader and in its callers. */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define TRAMPOLINE_SEARCH_WORDS 32
#define SUB_X1_0XC0 0xd1030021
#define LSR_X1_3 0xd343fc21

#define OP_POP_FRAME ENCODING(0xffe0ffff, 0xa8c07bfd) /* ldp x29, x30, [sp], #16 * n */
#define RET 0xd65f03c0
#define RETAA 0xd65f0bff
#define AUTIASP 0xd50323bf
#define EPILOGUE_WORDS 3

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

/* A bare `ret` would return to itself. Nearly all objects have such an epilogue, in _init. */
uintptr_t arch_find_return(uintptr_t start, uintptr_t end, const void *unwind_index)
{
	(void)unwind_index;
	for (const uint32_t *at = instruction_from(start);
	     at + EPILOGUE_WORDS <= instruction_until(end); at++) {
		if (!instruction_is(at[0], OP_POP_FRAME))
			continue;
		if (at[1] == RET)
			return (uintptr_t)at;
		if (at[1] == RETAA || (at[1] == AUTIASP && at[2] == RET))
			return (uintptr_t)at | 1 << RETURN_IS_SIGNED_BIT;
	}
	return 0;
}
