/*
 * Finds an epilogue to return through, since a bare `ret` would return to itself. The best has
 * unwind rules, so that a backtrace or an exception gets past it.
 */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define OP_POP_FRAME ENCODING(0xffe0ffff, 0xa8c07bfd) /* ldp x29, x30, [sp], #16 * n */
#define RET 0xd65f03c0
#define RETAA 0xd65f0bff
#define AUTIASP 0xd50323bf

/* Whether the rules for this instruction are those of the one after it. */
static bool leads_plainly_on(uint32_t word)
{
	return instruction_is(word, OP_BL) ||
	       (!instruction_may_branch(word) && instruction_destination(word) != REGISTER_SP);
}

/* Nearly all objects have one in _init. */
uintptr_t arch_find_return(uintptr_t start, uintptr_t end)
{
	const uint32_t *until = instruction_until(end);

	for (const uint32_t *at = instruction_from(start) + 1; at + 1 < until; at++) {
		if (!instruction_is(at[0], OP_POP_FRAME) || !leads_plainly_on(at[-1]))
			continue;
		if (at[1] == RET)
			return (uintptr_t)at;
		if (at[1] == RETAA || (at[1] == AUTIASP && at + 2 < until && at[2] == RET))
			return (uintptr_t)at | 1 << RETURN_IS_SIGNED_BIT;
	}
	return 0;
}

uintptr_t arch_find_described_return(const struct unwind_row *row)
{
	return arch_find_return(row->start, row->function_end);
}
