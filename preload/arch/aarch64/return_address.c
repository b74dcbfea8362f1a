/* Compilers strip the signature from each __builtin_return_address, signed or not. */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define OP_XPACLRI ENCODING(0xffffffff, 0xd50320ff)
#define OP_XPACI ENCODING(0xffffffe0, 0xdac143e0)

bool arch_may_read_return_address(uintptr_t start, uintptr_t end)
{
	for (const uint32_t *at = instruction_from(start); at < instruction_until(end); at++)
		if (instruction_is(*at, OP_XPACLRI) || instruction_is(*at, OP_XPACI))
			return true;
	return false;
}

bool arch_row_reads_return_address(const struct unwind_row *row)
{
	return arch_may_read_return_address(row->start, row->end);
}
