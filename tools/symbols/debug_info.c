/* Source lines and inlined calls, from DWARF. */
#include "symbols/binary_parts.h"
#include <dwarf.h>

#define MAX_NESTED_SCOPES 256

static void add_ranges(code_range_array *ranges, Dwarf_Die *die)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		/* A linker leaves the address 0 to code that it has discarded. */
		if (start && start < end)
			ARRAY_ADD(ranges,
				  (struct code_range){ .start = start, .end = end, .die = *die });
}

static void index_units(struct binary *binary)
{
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->dwarf_bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&binary->units, &die);
	code_ranges_sort(&binary->units);
	binary->has_units = true;
}

/* Debug information is often compressed, so it is left alone until a line is wanted. */
static const struct code_range *unit_of(struct binary *binary, uint64_t address)
{
	if (!binary->has_units)
		index_units(binary);
	return code_ranges_find(&binary->units, address - binary->dwarf_bias);
}

void debug_info_deinit(struct binary *binary)
{
	ARRAY_EACH(index, &binary->function_indexes) {
		ARRAY_FREE(*index);
		free(*index);
	}
	ARRAY_FREE(&binary->function_indexes);
	ARRAY_FREE(&binary->units);
	map_deinit(&binary->functions_by_unit);
}

static int add_function(Dwarf_Die *die, void *ranges)
{
	add_ranges(ranges, die);
	return DWARF_CB_OK;
}

static const code_range_array *functions_of(struct binary *binary, Dwarf_Die *unit)
{
	code_range_array *index =
		map_get_pointer(&binary->functions_by_unit, (uintptr_t)unit->addr);

	if (index)
		return index;
	index = *ARRAY_ADD(&binary->function_indexes, memory_zeroed(1, sizeof(*index)));
	map_set_pointer(&binary->functions_by_unit, (uintptr_t)unit->addr, index);
	dwarf_getfuncs(unit, add_function, index, 0);
	code_ranges_sort(index);
	return index;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(die);
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die child;

	for (int ended = dwarf_child(scope, &child); !ended;
	     ended = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static const char *call_file_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
}

/* Appends the frames around the innermost one, outermost first. Returns the innermost's name. */
static const char *add_outer_frames(Dwarf_Die *unit, Dwarf_Die scope, Dwarf_Addr address,
				    source_frame_array *frames)
{
	const char *name = name_of(&scope);

	for (int depth = 0; depth < MAX_NESTED_SCOPES && enter_scope(&scope, address); depth++) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		ARRAY_ADD(frames, (struct source_frame){ name, call_file_of(unit, &scope),
							 number_of(&scope, DW_AT_call_line) });
		name = name_of(&scope);
	}
	return name;
}

static void find_line(Dwarf_Die unit, Dwarf_Addr address, struct source_frame *frame)
{
	Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
	int number = 0;

	if (line && !dwarf_lineno(line, &number) && number > 0) {
		frame->file = dwarf_linesrc(line, NULL, NULL);
		frame->line = number;
	}
}

struct source_frame binary_line(struct binary *binary, uint64_t address)
{
	const struct code_range *unit = unit_of(binary, address);
	struct source_frame frame = { 0 };

	if (unit)
		find_line(unit->die, address - binary->dwarf_bias, &frame);
	return frame;
}

static void describe(struct binary *binary, Dwarf_Die unit, Dwarf_Addr address,
		     struct source_frame *innermost, source_frame_array *outer)
{
	const struct code_range *function = code_ranges_find(functions_of(binary, &unit), address);

	find_line(unit, address, innermost);
	if (function)
		innermost->function = add_outer_frames(&unit, function->die, address, outer)
					      ?: innermost->function;
}

void binary_locate(struct binary *binary, uint64_t address, source_frame_array *frames)
{
	const struct code_range *symbol = code_ranges_find(&binary->symbols, address);
	const struct code_range *unit = unit_of(binary, address);
	struct source_frame innermost = { .function = symbol ? symbol->symbol : NULL };
	AUTO_ARRAY source_frame_array outer = { 0 };

	if (unit)
		describe(binary, unit->die, address - binary->dwarf_bias, &innermost, &outer);
	ARRAY_ADD(frames, innermost);
	while (outer.count)
		ARRAY_ADD(frames, outer.items[--outer.count]);
}
