/* What the files behind binary.h share. Only they see libdw. */
#ifndef TSCPROF_BINARY_PARTS_H
#define TSCPROF_BINARY_PARTS_H

#include "base/map.h"
#include "symbols/binary.h"
#include <elfutils/libdwfl.h>

/*
 * libdw's own look-ups scan a whole symbol table or unit for each address, and miss units that
 * have no .debug_aranges, as clang's do not. So each kind of range gets a sorted index.
 */
struct code_range {
	uint64_t start;
	uint64_t end;
	unsigned preference; /* Among ranges with one start, the highest wins. */
	const char *symbol;
	Dwarf_Die die;
};

typedef ARRAY(struct code_range) code_range_array;

void code_ranges_sort(code_range_array *ranges);
const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address);

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	code_range_array symbols;
	code_range_array units;
	Dwarf_Addr dwarf_bias;
	struct map functions_by_unit; /* to a code_range_array, made when first needed */
	ARRAY(code_range_array *) function_indexes;
};

void debug_info_index(struct binary *binary);
void debug_info_deinit(struct binary *binary);

#endif
