#include "symbols/debug_info.h"
#include "base/words.h"
#include "shared/select/plain_name.h"
#include "shared/select/system_path.h"
#include "symbols/section.h"
#include <dwarf.h>
#include <string.h>

/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSED_BY_ZSTD 2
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

static const char *path_of(const struct debug_info *info, const char **debug_path)
{
	return dwfl_module_info(info->module, NULL, NULL, NULL, NULL, NULL, NULL, debug_path);
}

/* libdw passes over a section that it cannot decompress, as if there were none. */
static void explain_missing_units(struct debug_info *info)
{
	const char *debug_path = NULL;
	const char *path = path_of(info, &debug_path);

	if (section_is_in_file(debug_path ?: path, ".debug_info", COMPRESSED_BY_ZSTD))
		info->fault = memory_format(
			"has debug information compressed with zstd, which this elfutils (%s) cannot read; `objcopy --compress-debug-sections=zlib` converts it",
			dwfl_version(info->session));
}

static void explain_missing_split_unit(struct debug_info *info, Dwarf_Die *skeleton)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	AUTO_FREE char *package = memory_format("%s.dwp", path_of(info, NULL));

	if (!access(package, F_OK))
		info->fault = memory_format(
			"has split debug information that this elfutils (%s) cannot read from %s, so inlined functions are unknown; .dwp files need 0.191",
			dwfl_version(info->session), basename(package));
	else
		info->fault = memory_format(
			"has split debug information, but %s is missing or from another build, so inlined functions are unknown",
			name ?: "a .dwo file");
}

/* With split DWARF, a unit has only ranges and lines. Its functions are in a .dwo or .dwp file. */
static Dwarf_Die contents_of(struct debug_info *info, Dwarf_Die unit)
{
	uint8_t type = 0;
	Dwarf_Die split = { 0 };

	if (dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return unit;
	if (!split.addr && !info->fault)
		explain_missing_split_unit(info, &unit);
	return split.addr ? split : unit;
}

static void index_units(struct debug_info *info)
{
	Dwarf *dwarf = dwfl_module_getdwarf(info->module, &info->bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&info->units, &die);
	code_ranges_sort(&info->units);
	info->has_units = true;
	if (!info->units.count)
		explain_missing_units(info);
}

bool debug_info_exists(struct debug_info *info)
{
	if (!info->has_units)
		index_units(info);
	return info->units.count || info->fault;
}

/* Debug information is often compressed, so it is left alone until a line is wanted. */
static const struct code_range *unit_of(struct debug_info *info, uint64_t address)
{
	if (!info->has_units)
		index_units(info);
	return code_ranges_find(&info->units, address - info->bias);
}

void debug_info_deinit(struct debug_info *info)
{
	ARRAY_EACH(index, &info->function_indexes) {
		ARRAY_FREE(*index);
		free(*index);
	}
	ARRAY_FREE(&info->function_indexes);
	ARRAY_FREE(&info->units);
	map_deinit(&info->functions_by_unit);
	intern_deinit(&info->names);
	free(info->fault);
}

static int add_function(Dwarf_Die *die, void *ranges)
{
	add_ranges(ranges, die);
	return DWARF_CB_OK;
}

static const code_range_array *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
	code_range_array *index = map_get_pointer(&info->functions_by_unit, (uintptr_t)unit->addr);

	if (index)
		return index;
	index = *ARRAY_ADD(&info->function_indexes, memory_zeroed(1, sizeof(*index)));
	map_set_pointer(&info->functions_by_unit, (uintptr_t)unit->addr, index);

	Dwarf_Die contents = contents_of(info, *unit);

	dwarf_getfuncs(&contents, add_function, index, 0);
	code_ranges_sort(index);
	return index;
}

bool debug_info_function(struct debug_info *info, const struct code_symbol *symbol,
			 Dwarf_Die *function, Dwarf_Addr *entry)
{
	/* On aarch64, gcc leaves out the padding with which a patchable function begins. */
	const uint64_t last = symbol->end - 1;
	const struct code_range *unit = unit_of(info, last);

	if (!unit)
		return false;

	Dwarf_Die unit_die = unit->die;
	const struct code_range *found =
		code_ranges_find(functions_of(info, &unit_die), last - info->bias);

	if (!found || found->start < symbol->start - info->bias)
		return false;
	*function = found->die;
	*entry = found->start;
	return true;
}

void debug_info_list_units(struct debug_info *info, die_array *units)
{
	Dwarf *dwarf = dwfl_module_getdwarf(info->module, &info->bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		ARRAY_ADD(units, contents_of(info, die));
}

static const char *linked_name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
}

static const char *name_of(Dwarf_Die *die)
{
	return linked_name_of(die) ?: dwarf_diename(die);
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	DIE_EACH_CHILD(child, scope) {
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
static const char *add_outer_frames(Dwarf_Die *unit, Dwarf_Die scope, const char *name,
				    Dwarf_Addr address, source_frame_array *frames)
{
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

struct source_frame debug_info_line(struct debug_info *info, uint64_t address)
{
	const struct code_range *unit = unit_of(info, address);
	struct source_frame frame = { 0 };

	if (unit)
		find_line(unit->die, address - info->bias, &frame);
	return frame;
}

static void describe(struct debug_info *info, Dwarf_Die unit, Dwarf_Addr address,
		     struct source_frame *innermost, source_frame_array *outer)
{
	const struct code_range *function = code_ranges_find(functions_of(info, &unit), address);

	find_line(unit, address, innermost);
	if (!function)
		return;

	Dwarf_Die die = function->die;
	/* gcc links no name to a static C++ function, and its own name lacks scopes and parameters.
	 */
	const char *symbol = linked_name_of(&die) ? NULL : innermost->function;
	const char *whole =
		symbol && plain_name_is_mangled(span_of(symbol))
			? intern_string(&info->names, symbol, code_bytes_before_cold(symbol))
			: name_of(&die);

	innermost->function =
		add_outer_frames(&unit, die, whole, address, outer) ?: innermost->function;
}

void debug_info_locate(struct debug_info *info, uint64_t address, const char *symbol,
		       source_frame_array *frames)
{
	const struct code_range *unit = unit_of(info, address);
	struct source_frame innermost = { .function = symbol };
	AUTO_ARRAY source_frame_array outer = { 0 };

	if (unit)
		describe(info, unit->die, address - info->bias, &innermost, &outer);
	ARRAY_ADD(frames, innermost);
	while (outer.count)
		ARRAY_ADD(frames, outer.items[--outer.count]);
}

const char *debug_info_source_of(struct debug_info *info, uint64_t start)
{
	AUTO_ARRAY source_frame_array frames = { 0 };

	/* Its first instruction may belong to something that was inlined from a header. */
	debug_info_locate(info, start, NULL, &frames);

	const char *file = frames.items[frames.count - 1].file;

	if (!file)
		return NULL;

	Dwarf_Die unit = unit_of(info, start)->die;
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
	AUTO_FREE char *path = *file != '/' && directory ? memory_format("%s/%s", directory, file)
							 : memory_copy_string(file);

	path_simplify(span_of(path), path);
	return intern_string(&info->names, path, SIZE_MAX);
}

struct search {
	struct debug_info *info;
	name_array *names;
	struct map listed;
	int language; /* of the unit */
};

/* gcc describes a function that it split and joined again as inlined at its own declaration. */
static bool is_rejoined_part(Dwarf_Die *die)
{
	return die_number(die, DW_AT_call_line) == die_number(die, DW_AT_decl_line) &&
	       die_number(die, DW_AT_call_column) == die_number(die, DW_AT_decl_column);
}

/* The entry that declares an inlined function, which lies within its namespaces and classes. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (int depth = 0; depth < MAX_NESTED_SCOPES; depth++)
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute)
					       ?: dwarf_attr(&die, DW_AT_specification, &attribute),
				       &die))
			break;
	return die;
}

/* Mangles the scopes of a function that has no linked name, so that `f` does not select `ns::f`. */
static const char *scoped_name_of(struct debug_info *info, Dwarf_Die *declaration)
{
	AUTO_FREE Dwarf_Die *scopes = NULL;
	AUTO_FREE char *symbol = NULL;
	int count = dwarf_getscopes_die(declaration, &scopes);

	/* The first is the function, and the last its unit. */
	if (count <= 2)
		return dwarf_diename(declaration);
	words_append(&symbol, "_ZN");
	for (int i = count - 2; i >= 0; i--) {
		const char *name = dwarf_diename(&scopes[i]) ?: "";
		int bytes = (int)strcspn(name, "<");

		if (bytes)
			words_append(&symbol, "%d%.*s", bytes, bytes, name);
	}
	words_append(&symbol, "E");
	return intern_string(&info->names, symbol, SIZE_MAX);
}

/* A private procedure of a module has no linked name, and a contained one is linked unscoped. */
static const char *fortran_name_of(struct debug_info *info, Dwarf_Die *declaration)
{
	AUTO_FREE Dwarf_Die *scopes = NULL;
	const char *name = dwarf_diename(declaration);

	if (!name || dwarf_getscopes_die(declaration, &scopes) < 2 ||
	    dwarf_tag(&scopes[1]) != DW_TAG_module || !dwarf_diename(&scopes[1]))
		return name;

	AUTO_FREE char *symbol = memory_format("__%s_MOD_%s", dwarf_diename(&scopes[1]), name);

	return intern_string(&info->names, symbol, SIZE_MAX);
}

/* For a function that has no linked name. */
static const char *make_linked_name(const struct search *search, Dwarf_Die *declaration)
{
	switch (search->language) {
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
		return NULL;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return fortran_name_of(search->info, declaration);
	default:
		return scoped_name_of(search->info, declaration);
	}
}

static void add_inlined(struct search *search, Dwarf_Die *die)
{
	Dwarf_Die declaration = declaration_of(*die);

	if (map_get(&search->listed, (uintptr_t)declaration.addr) || !name_of(die) ||
	    is_rejoined_part(die))
		return;
	map_set(&search->listed, (uintptr_t)declaration.addr, true);
	ARRAY_ADD(search->names,
		  linked_name_of(die) ?: make_linked_name(search, &declaration) ?: name_of(die));
}

/* Only a function's own classes can hold code, so all others are stepped over. */
static void search_scope(struct search *search, Dwarf_Die *scope, bool is_in_function, int depth)
{
	if (depth == MAX_NESTED_SCOPES)
		return;
	DIE_EACH_CHILD(child, scope) {
		int tag = dwarf_tag(&child);
		bool is_namespace = tag == DW_TAG_namespace || tag == DW_TAG_module;

		if (tag == DW_TAG_inlined_subroutine)
			add_inlined(search, &child);
		if (is_in_function || tag == DW_TAG_subprogram || is_namespace)
			search_scope(search, &child, !is_namespace, depth + 1);
	}
}

void debug_info_list_inlined(struct debug_info *info, name_array *names)
{
	struct search search = { .info = info, .names = names };
	AUTO_MAP struct map searched = { 0 };

	if (!info->has_units)
		index_units(info);
	ARRAY_EACH(unit, &info->units) {
		if (map_get(&searched, (uintptr_t)unit->die.addr))
			continue;
		map_set(&searched, (uintptr_t)unit->die.addr, true);

		Dwarf_Die contents = contents_of(info, unit->die);

		search.language = dwarf_srclang(&contents);
		search_scope(&search, &contents, false, 0);
	}
	map_deinit(&search.listed);
}
