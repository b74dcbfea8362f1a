/*
 * Finds a `ret` in another object through which arch_call_from() can return, and through which an
 * unwinder can pass as well. That takes the size of the frame that the unwind table describes
 * there.
 */
#include "arch/arch.h"
#include "arch/x86_64/unwind_table.h"
#include <string.h>

#define RET_OPCODE 0xc3
#define MAX_FRAME_BYTES 512
#define MAX_FUNCTIONS_TRIED 4096

struct search {
	uintptr_t start;
	uintptr_t end;
	uintptr_t found;
};

/* An unwinder looks up the byte before a return address. */
static bool search_row(void *context, const struct unwind_row *row)
{
	struct search *search = context;
	bool fits = row->cfa_register == DWARF_REGISTER_RSP
			    ? row->cfa_offset >= 8 && row->cfa_offset <= MAX_FRAME_BYTES
			    : row->cfa_register == DWARF_REGISTER_RBP && row->cfa_offset == 16;

	if (!fits || row->cfa_offset % 8 || row->start < search->start || row->end >= search->end)
		return false;

	uintptr_t at = (uintptr_t)memchr((char *)row->start + 1, RET_OPCODE, row->end - row->start);

	if (at)
		search->found = at | row->cfa_offset << RETURN_FRAME_SHIFT;
	return at;
}

uintptr_t arch_find_return(uintptr_t start, uintptr_t end, const void *unwind_index)
{
	struct search search = { start, end, 0 };

	if (unwind_index)
		unwind_table_search(unwind_index, MAX_FUNCTIONS_TRIED, search_row, &search);
	if (search.found)
		return search.found;

	uintptr_t any = (uintptr_t)memchr((const void *)start, RET_OPCODE, end - start);

	return any ? any | sizeof(uintptr_t) << RETURN_FRAME_SHIFT : 0;
}
