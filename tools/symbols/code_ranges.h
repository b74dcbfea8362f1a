/*
 * libdw's own look-ups scan a whole symbol table or unit for each address, and miss units that
 * have no .debug_aranges, as clang's do not. So each kind of range gets a sorted index.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_CODE_RANGES_H
#define TSCPROF_TOOLS_SYMBOLS_CODE_RANGES_H

#include "base/array.h"
#include <elfutils/libdw.h>

struct code_range {
	uint64_t start;
	uint64_t end;
	unsigned preference; /* Among ranges with one start, the highest wins. */
	const char *symbol;
	Dwarf_Die die;
};

typedef ARRAY(struct code_range) code_range_array;

void code_ranges_sort(code_range_array *ranges);

/* How many start at or before the address. */
size_t code_ranges_count_up_to(const code_range_array *ranges, uint64_t address);

/* The one that holds the address, or NULL. */
const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address);

#endif
