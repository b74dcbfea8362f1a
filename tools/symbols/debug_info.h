/* Source lines and inlined calls, from DWARF. This is the part of binary.h that needs them. */
#ifndef TSCPROF_TOOLS_SYMBOLS_DEBUG_INFO_H
#define TSCPROF_TOOLS_SYMBOLS_DEBUG_INFO_H

#include "base/intern.h"
#include "base/map.h"
#include "symbols/binary.h"
#include "symbols/code_ranges.h"
#include "symbols/die.h"
#include <elfutils/libdwfl.h>

/* The first two are set by the owner, and the rest begin as zero. */
struct debug_info {
	Dwfl *session;
	Dwfl_Module *module;
	char *fault;
	bool has_units;
	code_range_array units;
	Dwarf_Addr bias;
	struct map functions_by_unit; /* to a code_range_array, made when first needed */
	ARRAY(code_range_array *) function_indexes;
	struct intern_table names;
};

void debug_info_deinit(struct debug_info *info);

bool debug_info_exists(struct debug_info *info);
struct source_frame debug_info_line(struct debug_info *info, uint64_t address);
/* `symbol` is what the symbol table calls the code at this address, or NULL. */
void debug_info_locate(struct debug_info *info, uint64_t address, const char *symbol,
		       source_frame_array *frames);
const char *debug_info_source_of(struct debug_info *info, uint64_t start);
void debug_info_list_inlined(struct debug_info *info, name_array *names);

/* The rest is for files that read the entries themselves. Those last as long as the binary. */
struct debug_info *binary_debug_info(struct binary *binary);

/* Finds a symbol's function, and the first address that its entries describe. */
bool debug_info_function(struct debug_info *info, const struct code_symbol *symbol,
			 Dwarf_Die *function, Dwarf_Addr *entry);
void debug_info_list_units(struct debug_info *info, die_array *units);

#endif
