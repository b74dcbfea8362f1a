/* What the files behind binary.h share. Only they see libdw. */
#ifndef TSCPROF_TOOLS_SYMBOLS_BINARY_PARTS_H
#define TSCPROF_TOOLS_SYMBOLS_BINARY_PARTS_H

#include "base/intern.h"
#include "base/map.h"
#include "symbols/code.h"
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
/* How many start at or before the address. */
size_t code_ranges_count_up_to(const code_range_array *ranges, uint64_t address);
const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address);

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	code_symbol_array all_symbols;
	code_range_array symbols;
	code_range_array labels; /* symbols without a size, each to the end of its section */
	code_range_array resolvers;
	struct intern_table names;
	struct map names_by_slot;
	bool has_slot_names;
	bool has_units;
	code_range_array units;
	Dwarf_Addr dwarf_bias;
	struct map functions_by_unit; /* to a code_range_array, made when first needed */
	ARRAY(code_range_array *) function_indexes;
};

void symbol_index_init(struct binary *binary);
void symbol_index_deinit(struct binary *binary);

/* The range of the unwind entry that covers an address. */
bool unwind_entry_find(const struct binary *binary, uint64_t address, struct code_symbol *range);

/* The first segment of a type that passes a test. The test may be NULL. */
bool segment_find(const struct binary *binary, uint32_t type,
		  bool (*accepts)(const GElf_Phdr *segment, uint64_t wanted), uint64_t wanted,
		  GElf_Phdr *segment);

void debug_info_deinit(struct binary *binary);

#endif
