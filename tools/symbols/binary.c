#include "symbols/binary.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/now.h"
#include "base/words.h"
#include "shared/select/plain_name.h"
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define COLD_SUFFIX ".cold"
#define SERVERS_VARIABLE "DEBUGINFOD_URLS"
/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSED_BY_ZSTD 2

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

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	struct trace_file_identity identity;
	bool has_symbols_elsewhere; /* in a debug file, or in .gnu_debugdata */
	char *debug_fault;
	code_symbol_array all_symbols;
	code_range_array symbols;
	code_range_array labels; /* symbols without a size, each to the end of its section */
	code_range_array resolvers;
	code_range_array variables;
	struct intern_table names;
	struct map names_by_slot;
	name_array slot_names;
	bool has_slot_names;
	bool has_units;
	code_range_array units;
	Dwarf_Addr dwarf_bias;
	struct map functions_by_unit; /* to a code_range_array, made when first needed */
	ARRAY(code_range_array *) function_indexes;
};

static int compare_ranges(const void *left_range, const void *right_range)
{
	const struct code_range *left = left_range;
	const struct code_range *right = right_range;

	return COMPARE(left->start, right->start) ?: COMPARE(left->preference, right->preference);
}

static void code_ranges_sort(code_range_array *ranges)
{
	ARRAY_SORT(ranges, compare_ranges);
}

/* How many start at or before the address. */
static size_t code_ranges_count_up_to(const code_range_array *ranges, uint64_t address)
{
	size_t low = 0;
	size_t high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address)
{
	size_t count = code_ranges_count_up_to(ranges, address);

	return count && address < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}

/* The file's bytes, by way of its program headers. */

static bool segment_find(const struct binary *binary, uint32_t type,
			 bool (*accepts)(const GElf_Phdr *segment, uint64_t wanted),
			 uint64_t wanted, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type && (!accepts || accepts(segment, wanted)))
			return true;
	return false;
}

static bool holds_offset(const GElf_Phdr *segment, uint64_t offset)
{
	return offset - segment->p_offset < segment->p_filesz;
}

static bool holds_address(const GElf_Phdr *segment, uint64_t address)
{
	return address - segment->p_vaddr < segment->p_filesz;
}

unsigned binary_machine(const struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) ? header.e_machine : EM_NONE;
}

bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	if (!segment_find(binary, PT_LOAD, holds_offset, offset, &segment))
		return false;
	*address = offset - segment.p_offset + segment.p_vaddr;
	return true;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t bytes)
{
	size_t file_bytes = 0;
	const uint8_t *file = (const uint8_t *)elf_rawfile(binary->elf, &file_bytes);
	GElf_Phdr segment;

	if (!file || !segment_find(binary, PT_LOAD, holds_address, address, &segment))
		return NULL;

	uint64_t within = address - segment.p_vaddr;
	uint64_t offset = segment.p_offset + within;

	if (bytes > segment.p_filesz - within || offset > file_bytes || bytes > file_bytes - offset)
		return NULL;
	return file + offset;
}

/*
 * Stripping leaves .eh_frame, whose entries bound every function. libdw gives only the range of one
 * rule within an entry, so the linker's sorted table is read here, in the form that all write.
 */

struct table_header {
	uint8_t version;
	uint8_t frames_encoding;
	uint8_t count_encoding;
	uint8_t row_encoding;
	int32_t frames;
	uint32_t count;
};

/* Both are relative to the header. */
struct table_row {
	int32_t start;
	int32_t entry;
};

struct entry_head {
	uint32_t bytes;
	uint32_t common_part;
	int32_t start; /* relative to itself */
	uint32_t code_bytes;
};

static bool read_at(const struct binary *binary, uint64_t address, void *value, size_t bytes)
{
	const uint8_t *source = binary_bytes(binary, address, bytes);

	if (source)
		memcpy(value, source, bytes);
	return source;
}

static bool find_row(const struct binary *binary, uint64_t table, uint64_t address,
		     struct table_row *found)
{
	struct table_header header;
	size_t low = 0;

	if (!read_at(binary, table, &header, sizeof(header)) ||
	    header.frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
	    header.count_encoding != DW_EH_PE_udata4 ||
	    header.row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	for (size_t high = header.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct table_row row;

		if (!read_at(binary, table + sizeof(header) + middle * sizeof(row), &row,
			     sizeof(row)))
			return false;
		if (table + row.start <= address) {
			*found = row;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

static bool unwind_entry_find(const struct binary *binary, uint64_t address,
			      struct code_symbol *range)
{
	GElf_Phdr table;
	struct table_row row = { 0 };
	struct entry_head entry;

	if (!segment_find(binary, PT_GNU_EH_FRAME, NULL, 0, &table) ||
	    !find_row(binary, table.p_vaddr, address, &row) ||
	    !read_at(binary, table.p_vaddr + row.entry, &entry, sizeof(entry)))
		return false;

	uint64_t start = table.p_vaddr + row.start;

	*range = (struct code_symbol){ .start = start, .end = start + entry.code_bytes };
	/* The entry agrees with the table only if its fields have the encoding assumed here. */
	return table.p_vaddr + row.entry + offsetof(struct entry_head, start) + entry.start ==
		       start &&
	       address < range->end;
}

/* Functions, from the fullest symbol table that the file or its debug file has. */

static void add_label(struct binary *binary, struct code_range range, Elf *elf, GElf_Word section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header))
		return;
	range.end = header.sh_addr + header.sh_size;
	ARRAY_ADD(&binary->labels, range);
}

/* A full symbol table writes a version after the name. */
static const char *without_version(struct binary *binary, const char *name)
{
	const char *version = strchr(name, '@');

	return version ? intern_string(&binary->names, name, version - name) : name;
}

/* Of a function's aliases, people know the exported, current one without underscores. */
static unsigned familiarity(const char *name, const GElf_Sym *symbol)
{
	const char *version = strchr(name, '@');
	bool is_obsolete = version && version[1] != '@';

	return (GELF_ST_BIND(symbol->st_info) != STB_LOCAL && !is_obsolete) + (*name != '_');
}

size_t code_bytes_before_cold(const char *symbol)
{
	const char *cold = strstr(symbol, COLD_SUFFIX);
	const char *after = cold ? cold + strlen(COLD_SUFFIX) : NULL;

	return cold && (!*after || *after == '.') ? (size_t)(cold - symbol) : strlen(symbol);
}

static void add_symbol(struct binary *binary, int index)
{
	GElf_Sym symbol;
	GElf_Addr address;
	GElf_Word section;
	Elf *elf;
	const char *name = dwfl_module_getsym_info(binary->module, index, &symbol, &address,
						   &section, &elf, NULL);
	int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) ||
	    symbol.st_shndx == SHN_UNDEF)
		return;

	bool is_exported = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
	struct code_range range = {
		.start = address,
		.end = address + symbol.st_size,
		.preference = familiarity(name, &symbol),
		.symbol = without_version(binary, name),
	};

	if (type == STT_OBJECT) {
		if (symbol.st_size)
			ARRAY_ADD(&binary->variables, range);
		return;
	}
	ARRAY_ADD(&binary->all_symbols,
		  (struct code_symbol){ range.symbol, range.start, range.end, type == STT_GNU_IFUNC,
					is_exported, symbol.st_other });
	binary->has_symbols_elsewhere |= elf != binary->elf;
	if (type == STT_GNU_IFUNC)
		ARRAY_ADD(&binary->resolvers, range);
	else if (symbol.st_size)
		ARRAY_ADD(&binary->symbols, range);
	else
		add_label(binary, range, elf, section);
}

static void symbol_index_init(struct binary *binary)
{
	for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++)
		add_symbol(binary, i);
	code_ranges_sort(&binary->symbols);
	code_ranges_sort(&binary->labels);
	code_ranges_sort(&binary->resolvers);
	code_ranges_sort(&binary->variables);
}

static void symbol_index_deinit(struct binary *binary)
{
	ARRAY_FREE(&binary->all_symbols);
	ARRAY_FREE(&binary->symbols);
	ARRAY_FREE(&binary->labels);
	ARRAY_FREE(&binary->resolvers);
	ARRAY_FREE(&binary->variables);
	intern_deinit(&binary->names);
}

const code_symbol_array *binary_symbols(const struct binary *binary)
{
	return &binary->all_symbols;
}

static uint64_t next_start(const code_range_array *ranges, uint64_t address)
{
	size_t next = code_ranges_count_up_to(ranges, address);

	return next < ranges->count ? ranges->items[next].start : UINT64_MAX;
}

/* Assembly without a size or unwind information ends where the next function begins. */
static struct code_symbol code_of_label(const struct binary *binary, const struct code_range *label)
{
	uint64_t end = MIN(next_start(&binary->symbols, label->start),
			   next_start(&binary->labels, label->start));

	return (struct code_symbol){ .name = label->symbol,
				     .start = label->start,
				     .end = MIN(end, label->end) };
}

bool binary_symbol_at(const struct binary *binary, uint64_t address, struct code_symbol *symbol)
{
	const struct code_range *range = code_ranges_find(&binary->variables, address)
						 ?: code_ranges_find(&binary->symbols, address);

	if (range)
		*symbol = (struct code_symbol){ .name = range->symbol,
						.start = range->start,
						.end = range->end };
	return range;
}

bool binary_function_at(const struct binary *binary, uint64_t address, struct code_symbol *function)
{
	const struct code_range *sized = code_ranges_find(&binary->symbols, address);
	const struct code_range *label = code_ranges_find(&binary->labels, address);

	if (sized) {
		*function = (struct code_symbol){ .name = sized->symbol,
						  .start = sized->start,
						  .end = sized->end };
	} else if (unwind_entry_find(binary, address, function)) {
		label = code_ranges_find(&binary->labels, function->start);
		function->name = label && label->start == function->start ? label->symbol : NULL;
	} else {
		*function = label ? code_of_label(binary, label) : (struct code_symbol){ 0 };
	}
	return address < function->end;
}

/* What each GOT slot leads to, from the relocations. */

static const char *name_of_relocation(const struct binary *binary, const GElf_Rela *relocation,
				      Elf_Scn *symbols)
{
	uint32_t type = GELF_R_TYPE(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (type ==
	    (binary_machine(binary) == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE)) {
		const struct code_range *resolver =
			code_ranges_find(&binary->resolvers, relocation->r_addend);

		return resolver ? resolver->symbol : NULL;
	}
	if (!GELF_R_SYM(relocation->r_info) || relocation->r_addend ||
	    !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(binary->elf, header.sh_link, symbol.st_name);
}

static void index_slots(struct binary *binary)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		GElf_Shdr header;
		GElf_Rela relocation;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		Elf_Data *data = elf_getdata(section, NULL);
		Elf_Scn *symbols = elf_getscn(binary->elf, header.sh_link);

		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			const char *name = name_of_relocation(binary, &relocation, symbols);

			if (name && relocation.r_offset)
				map_set_pointer(&binary->names_by_slot, relocation.r_offset,
						*ARRAY_ADD(&binary->slot_names, name));
		}
	}
	binary->has_slot_names = true;
}

const char *binary_slot_name(struct binary *binary, uint64_t slot)
{
	if (!binary->has_slot_names)
		index_slots(binary);
	return slot ? map_get_pointer(&binary->names_by_slot, slot) : NULL;
}

void binary_list_imports(struct binary *binary, name_array *names)
{
	if (!binary->has_slot_names)
		index_slots(binary);
	ARRAY_EACH(name, &binary->slot_names)
		ARRAY_ADD(names, *name);
}

/* Source lines and inlined calls, from DWARF. */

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

static Elf_Scn *section_named(Elf *elf, const char *wanted)
{
	size_t names;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     elf && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (name && !strcmp(name, wanted))
			return section;
	}
	return NULL;
}

/* Whether the file has this section and, if `compression` is not 0, keeps it in that way. */
static bool file_has_section(const char *path, const char *name, unsigned compression)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
	Elf_Scn *section = section_named(elf, name);
	GElf_Chdr header;
	bool has_it =
		section &&
		(!compression || (gelf_getchdr(section, &header) && header.ch_type == compression));

	elf_end(elf);
	return has_it;
}

bool binary_has_symbol_table(const struct binary *binary)
{
	return binary->has_symbols_elsewhere || section_named(binary->elf, ".symtab");
}

bool binary_file_has_mini_debug_info(const char *path)
{
	return file_has_section(path, ".gnu_debugdata", 0);
}

static const char *path_of(const struct binary *binary, const char **debug_path)
{
	return dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, debug_path);
}

/* libdw passes over a section that it cannot decompress, as if there were none. */
static void explain_missing_units(struct binary *binary)
{
	const char *debug_path = NULL;
	const char *path = path_of(binary, &debug_path);

	if (file_has_section(debug_path ?: path, ".debug_info", COMPRESSED_BY_ZSTD))
		binary->debug_fault = memory_format(
			"has debug information compressed with zstd, which this elfutils (%s) cannot read; `objcopy --compress-debug-sections=zlib` converts it",
			dwfl_version(binary->session));
}

static void explain_missing_split_unit(struct binary *binary, Dwarf_Die *skeleton)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	AUTO_FREE char *package = memory_format("%s.dwp", path_of(binary, NULL));

	if (!access(package, F_OK))
		binary->debug_fault = memory_format(
			"has split debug information that this elfutils (%s) cannot read from %s, so inlined functions are unknown; .dwp files need 0.191",
			dwfl_version(binary->session), basename(package));
	else
		binary->debug_fault = memory_format(
			"has split debug information, but %s is missing or from another build, so inlined functions are unknown",
			name ?: "a .dwo file");
}

/* With split DWARF, a unit has only ranges and lines. Its functions are in a .dwo or .dwp file. */
static Dwarf_Die contents_of(struct binary *binary, Dwarf_Die unit)
{
	uint8_t type = 0;
	Dwarf_Die split = { 0 };

	if (dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return unit;
	if (!split.addr && !binary->debug_fault)
		explain_missing_split_unit(binary, &unit);
	return split.addr ? split : unit;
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
	if (!binary->units.count)
		explain_missing_units(binary);
}

bool binary_has_debug_info(struct binary *binary)
{
	if (!binary->has_units)
		index_units(binary);
	return binary->units.count || binary->debug_fault;
}

const char *binary_debug_fault(const struct binary *binary)
{
	return binary->debug_fault;
}

/* Debug information is often compressed, so it is left alone until a line is wanted. */
static const struct code_range *unit_of(struct binary *binary, uint64_t address)
{
	if (!binary->has_units)
		index_units(binary);
	return code_ranges_find(&binary->units, address - binary->dwarf_bias);
}

static void debug_info_deinit(struct binary *binary)
{
	ARRAY_EACH(index, &binary->function_indexes) {
		ARRAY_FREE(*index);
		free(*index);
	}
	ARRAY_FREE(&binary->function_indexes);
	ARRAY_FREE(&binary->units);
	map_deinit(&binary->functions_by_unit);
	free(binary->debug_fault);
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

	Dwarf_Die contents = contents_of(binary, *unit);

	dwarf_getfuncs(&contents, add_function, index, 0);
	code_ranges_sort(index);
	return index;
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
	if (!function)
		return;

	Dwarf_Die die = function->die;
	/* gcc links no name to a static C++ function, and its own name lacks scopes and parameters.
	 */
	const char *symbol = linked_name_of(&die) ? NULL : innermost->function;
	const char *whole =
		symbol && plain_name_is_mangled(span_of(symbol))
			? intern_string(&binary->names, symbol, code_bytes_before_cold(symbol))
			: name_of(&die);

	innermost->function =
		add_outer_frames(&unit, die, whole, address, outer) ?: innermost->function;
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

const char *binary_source_of(struct binary *binary, uint64_t start)
{
	AUTO_ARRAY source_frame_array frames = { 0 };

	/* Its first instruction may belong to something that was inlined from a header. */
	binary_locate(binary, start, &frames);
	return frames.items[frames.count - 1].file;
}

struct search {
	struct binary *binary;
	name_array *names;
	struct map listed;
	bool has_scopes; /* The unit is not C. */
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
static const char *scoped_name_of(struct binary *binary, Dwarf_Die *declaration)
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
	return intern_string(&binary->names, symbol, SIZE_MAX);
}

static void add_inlined(struct search *search, Dwarf_Die *die)
{
	Dwarf_Die declaration = declaration_of(*die);

	if (map_get(&search->listed, (uintptr_t)declaration.addr) || !name_of(die) ||
	    is_rejoined_part(die))
		return;
	map_set(&search->listed, (uintptr_t)declaration.addr, true);

	const char *name = linked_name_of(die);

	ARRAY_ADD(search->names, name ?: (search->has_scopes ? scoped_name_of(search->binary, &declaration) : NULL) ?: name_of(die));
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
		bool is_namespace = tag == DW_TAG_namespace || tag == DW_TAG_module;

		if (tag == DW_TAG_inlined_subroutine)
			add_inlined(search, &child);
		if (is_in_function || tag == DW_TAG_subprogram || is_namespace)
			search_scope(search, &child, !is_namespace, depth + 1);
	}
}

void binary_list_inlined(struct binary *binary, name_array *names)
{
	struct search search = { .binary = binary, .names = names };
	AUTO_MAP struct map searched = { 0 };

	if (!binary->has_units)
		index_units(binary);
	ARRAY_EACH(unit, &binary->units) {
		if (map_get(&searched, (uintptr_t)unit->die.addr))
			continue;
		map_set(&searched, (uintptr_t)unit->die.addr, true);

		Dwarf_Die contents = contents_of(binary, unit->die);
		int language = dwarf_srclang(&contents);

		search.has_scopes = language != DW_LANG_C89 && language != DW_LANG_C99 &&
				    language != DW_LANG_C11;
		search_scope(&search, &contents, false, 0);
	}
	map_deinit(&search.listed);
}

void binary_forbid_fetching(void)
{
	unsetenv(SERVERS_VARIABLE);
}

struct error *binary_check_fetching(void)
{
	const char *servers = getenv(SERVERS_VARIABLE);

	if (!servers || !*servers)
		return error_create(
			"--debuginfod needs the address of a server in " SERVERS_VARIABLE);
	/* libdw loads it in the same way, and says nothing if it cannot. */
	if (!dlopen("libdebuginfod.so.1", RTLD_LAZY))
		return error_create("--debuginfod needs libdebuginfod, which is not installed");
	return NULL;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static bool is_same_file(Dwfl_Module *module, const struct stat *status,
			 const struct trace_file_identity *identity)
{
	const unsigned char *build_id;
	GElf_Addr address;
	int bytes = dwfl_module_build_id(module, &build_id, &address);

	if (bytes > TRACE_BUILD_ID_BYTES)
		bytes = TRACE_BUILD_ID_BYTES;
	if (identity->build_id_bytes)
		return bytes > 0 && !memcmp(build_id, identity->build_id, bytes);
	return identity->file_bytes == (uint64_t)status->st_size &&
	       identity->modified_ns == timespec_ns(status->st_mtim);
}

static void read_identity(struct binary *binary, const struct stat *status)
{
	struct trace_file_identity *identity = &binary->identity;
	const unsigned char *build_id;
	int bytes = dwfl_module_build_id(binary->module, &build_id, &(GElf_Addr){ 0 });

	if (bytes > 0 && bytes <= TRACE_BUILD_ID_BYTES) {
		memcpy(identity->build_id, build_id, bytes);
		identity->build_id_bytes = bytes;
	} else {
		identity->file_bytes = status->st_size;
		identity->modified_ns = timespec_ns(status->st_mtim);
	}
}

const struct trace_file_identity *binary_identity(const struct binary *binary)
{
	return &binary->identity;
}

static enum binary_state attach(struct binary *binary, const char *path,
				const struct trace_file_identity *identity)
{
	struct stat status;

	/* The path comes from a trace, and opening a device or a pipe can do harm or hang. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return BINARY_MISSING;
	binary->session = memory_check(dwfl_begin(&callbacks));
	binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	if (!binary->module ||
	    !(binary->elf = dwfl_module_getelf(binary->module, &(GElf_Addr){ 0 })))
		return BINARY_MISSING;
	read_identity(binary, &status);
	return !identity || is_same_file(binary->module, &status, identity) ? BINARY_FOUND
									    : BINARY_REBUILT;
}

struct binary *binary_open(const char *path, const struct trace_file_identity *identity,
			   enum binary_state *state)
{
	struct binary *binary = memory_zeroed(1, sizeof(*binary));

	*state = attach(binary, path, identity);
	if (*state != BINARY_FOUND) {
		binary_close(binary);
		return NULL;
	}
	symbol_index_init(binary);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	debug_info_deinit(binary);
	symbol_index_deinit(binary);
	map_deinit(&binary->names_by_slot);
	ARRAY_FREE(&binary->slot_names);
	dwfl_end(binary->session);
	free(binary);
}
