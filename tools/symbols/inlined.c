#include "symbols/inlined.h"
#include "symbols/binary_parts.h"
#include <dwarf.h>

#define MAX_NESTED_SCOPES 256

struct search {
	name_array *names;
	struct map listed;
};

static Dwarf_Word inherited_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
	return number;
}

/* gcc describes a function that it split and joined again as inlined at its own declaration. */
static bool is_rejoined_part(Dwarf_Die *die)
{
	return inherited_number(die, DW_AT_call_line) == inherited_number(die, DW_AT_decl_line) &&
	       inherited_number(die, DW_AT_call_column) == inherited_number(die, DW_AT_decl_column);
}

static void add_inlined(struct search *search, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)
					 ?: dwarf_attr_integrate(die, DW_AT_name, &attribute));

	if (name && !map_get(&search->listed, (uintptr_t)name) && !is_rejoined_part(die)) {
		map_set(&search->listed, (uintptr_t)name, true);
		ARRAY_ADD(search->names, name);
	}
}

/* Only a function's own classes can hold code, so all others are stepped over. */
static void search_scope(struct search *search, Dwarf_Die *scope, bool is_in_function, int depth)
{
	Dwarf_Die child;

	if (depth == MAX_NESTED_SCOPES)
		return;
	for (int ended = dwarf_child(scope, &child); !ended;
	     ended = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine)
			add_inlined(search, &child);
		if (is_in_function || tag == DW_TAG_subprogram || tag == DW_TAG_namespace)
			search_scope(search, &child, tag != DW_TAG_namespace, depth + 1);
	}
}

void binary_list_inlined(struct binary *binary, name_array *names)
{
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->dwarf_bias);
	struct search search = { .names = names };
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		search_scope(&search, &die, false, 0);
	map_deinit(&search.listed);
}
