#include "symbols/binary.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/now.h"
#include "shared/select/pattern.h"
#include "symbols/debug_info.h"
#include "symbols/mapped_files.h"
#include "symbols/section.h"
#include "symbols/unwind_entry.h"
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define COLD_SUFFIX ".cold"
#define SERVERS_VARIABLE "DEBUGINFOD_URLS"

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	struct trace_file_identity identity;
	bool has_symbols_elsewhere; /* in a debug file, or in .gnu_debugdata */
	code_symbol_array all_symbols;
	code_range_array symbols;
	code_range_array labels; /* symbols without a size, each to the end of its section */
	code_range_array resolvers;
	code_range_array variables;
	struct intern_table names;
	struct map starts_by_stem; /* made when first needed */
	struct map names_by_slot;
	name_array imports;
	bool has_slot_names;
	struct debug_info debug_info;
};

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
	map_deinit(&binary->starts_by_stem);
}

const code_symbol_array *binary_symbols(const struct binary *binary)
{
	return &binary->all_symbols;
}

static uintptr_t stem_of(struct binary *binary, const char *symbol)
{
	return (uintptr_t)intern_string(&binary->names, symbol, pattern_symbol_bytes(symbol));
}

uint64_t binary_start_of(struct binary *binary, const char *symbol)
{
	if (!binary->starts_by_stem.table.count)
		ARRAY_EACH(each, &binary->all_symbols)
			map_set(&binary->starts_by_stem, stem_of(binary, each->name), each->start);
	return map_get(&binary->starts_by_stem, stem_of(binary, symbol));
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
	GElf_Phdr table;

	if (sized) {
		*function = (struct code_symbol){ .name = sized->symbol,
						  .start = sized->start,
						  .end = sized->end };
	} else if (segment_find(binary, PT_GNU_EH_FRAME, NULL, 0, &table) &&
		   unwind_entry_find(binary, table.p_vaddr, address, function)) {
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
				map_set_pointer(&binary->names_by_slot, relocation.r_offset, name);
			if (name && GELF_R_SYM(relocation.r_info))
				ARRAY_ADD(&binary->imports, name);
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
	ARRAY_EACH(name, &binary->imports)
		ARRAY_ADD(names, *name);
}

bool binary_has_symbol_table(const struct binary *binary)
{
	return binary->has_symbols_elsewhere || section_named(binary->elf, ".symtab");
}

bool binary_file_has_mini_debug_info(const char *path)
{
	return section_is_in_file(path, ".gnu_debugdata", 0);
}

struct debug_info *binary_debug_info(struct binary *binary)
{
	return &binary->debug_info;
}

bool binary_has_debug_info(struct binary *binary)
{
	return debug_info_exists(&binary->debug_info);
}

const char *binary_debug_fault(const struct binary *binary)
{
	return binary->debug_info.fault;
}

struct source_frame binary_line(struct binary *binary, uint64_t address)
{
	return debug_info_line(&binary->debug_info, address);
}

void binary_locate(struct binary *binary, uint64_t address, source_frame_array *frames)
{
	const struct code_range *symbol = code_ranges_find(&binary->symbols, address);

	debug_info_locate(&binary->debug_info, address, symbol ? symbol->symbol : NULL, frames);
}

const char *binary_source_of(struct binary *binary, uint64_t start)
{
	return debug_info_source_of(&binary->debug_info, start);
}

void binary_list_inlined(struct binary *binary, name_array *names)
{
	debug_info_list_inlined(&binary->debug_info, names);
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

static struct binary *open_file(const char *path, const struct trace_file_identity *identity,
				enum binary_state *state)
{
	struct binary *binary = memory_zeroed(1, sizeof(*binary));

	*state = attach(binary, path, identity);
	if (*state != BINARY_FOUND) {
		binary_close(binary);
		return NULL;
	}
	symbol_index_init(binary);
	binary->debug_info =
		(struct debug_info){ .session = binary->session, .module = binary->module };
	return binary;
}

struct binary *binary_open(const char *path, const struct trace_file_identity *identity,
			   enum binary_state *state)
{
	/* With nothing to check it by, the file at this path may be a mere namesake. */
	struct binary *binary = identity ? open_file(path, identity, state) : NULL;
	AUTO_ARRAY string_array mapped = { 0 };

	if (!binary)
		mapped_files_find(path, identity, &mapped);
	ARRAY_EACH(each, &mapped)
		if (!binary && (binary = open_file(*each, identity, &(enum binary_state){ 0 })))
			*state = BINARY_FOUND;
	return binary || identity ? binary : open_file(path, NULL, state);
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	debug_info_deinit(&binary->debug_info);
	symbol_index_deinit(binary);
	map_deinit(&binary->names_by_slot);
	ARRAY_FREE(&binary->imports);
	dwfl_end(binary->session);
	free(binary);
}
