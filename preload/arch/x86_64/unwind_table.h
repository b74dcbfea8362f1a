/* Reads the simple part of an object's .eh_frame: plain functions, up to their first odd rule. */
#ifndef TSCPROF_ARCH_X86_64_UNWIND_TABLE_H
#define TSCPROF_ARCH_X86_64_UNWIND_TABLE_H

/* What arch_find_return() gives has the frame's size in its top bits. */
#define RETURN_FRAME_SHIFT 48

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stdint.h>

#define DWARF_REGISTER_RBP 6
#define DWARF_REGISTER_RSP 7

/* Code in which the return address lies just below one register plus an offset. */
struct unwind_row {
	uintptr_t start;
	uintptr_t end;
	uint64_t cfa_register;
	uint64_t cfa_offset;
};

/* `index` is .eh_frame_hdr. Stops when `visit` returns true. */
void unwind_table_search(const void *index, uint32_t max_functions,
			 bool (*visit)(void *context, const struct unwind_row *row), void *context);

#endif
#endif
