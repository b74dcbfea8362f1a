/*
 * Finds a `ret` in another object through which arch_call_from() can return. For an unwinder to
 * pass as well, that call must build a frame of the size that the unwind table describes there.
 */
#include "arch/arch.h"
#include <string.h>

#define RET_OPCODE 0xc3
#define MAX_FRAME_BYTES 512

static uintptr_t find_ret(uintptr_t start, uintptr_t end, uint64_t frame_bytes)
{
	uintptr_t at = (uintptr_t)memchr((const void *)start, RET_OPCODE, end - start);

	return at ? at | frame_bytes << RETURN_FRAME_SHIFT : 0;
}

uintptr_t arch_find_described_return(const struct unwind_row *row)
{
	bool fits = row->base == ARCH_DWARF_STACK_POINTER
			    ? row->offset >= 8 && row->offset <= MAX_FRAME_BYTES
			    : row->base == ARCH_DWARF_FRAME_POINTER && row->offset == 16;

	if (!row->is_plain || !fits || row->offset % 8)
		return 0;
	/* An unwinder looks up the byte before a return address. */
	return find_ret(row->start + 1, row->end + 1, row->offset);
}

uintptr_t arch_find_return(uintptr_t start, uintptr_t end)
{
	return find_ret(start, end, sizeof(uintptr_t));
}
