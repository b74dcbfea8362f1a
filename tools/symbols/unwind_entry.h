/*
 * Stripping leaves .eh_frame, whose entries bound every function. libdw gives only the range of one
 * rule within an entry, so the linker's sorted table is read here, in the form that all write.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_UNWIND_ENTRY_H
#define TSCPROF_TOOLS_SYMBOLS_UNWIND_ENTRY_H

#include "symbols/binary.h"

/* `table` is the address of .eh_frame_hdr. The range has no name. */
bool unwind_entry_find(const struct binary *binary, uint64_t table, uint64_t address,
		       struct code_symbol *range);

#endif
