/* Functions, from the fullest symbol table that the file or its debug file has. */
#include "symbols/binary_parts.h"
#include <string.h>
#include <sys/param.h>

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

static void add_symbol(struct binary *binary, int index)
{
	GElf_Sym symbol;
	GElf_Addr address;
	GElf_Word section;
	Elf *elf;
	const char *name = dwfl_module_getsym_info(binary->module, index, &symbol, &address,
						   &section, &elf, NULL);
	int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
		return;

	struct code_range range = {
		.start = address,
		.end = address + symbol.st_size,
		.preference = familiarity(name, &symbol),
		.symbol = without_version(binary, name),
	};

	ARRAY_ADD(&binary->all_symbols, (struct code_symbol){ range.symbol, range.start, range.end,
							      type == STT_GNU_IFUNC });
	if (type == STT_GNU_IFUNC)
		ARRAY_ADD(&binary->resolvers, range);
	else if (symbol.st_size)
		ARRAY_ADD(&binary->symbols, range);
	else
		add_label(binary, range, elf, section);
}

void symbol_index_init(struct binary *binary)
{
	for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++)
		add_symbol(binary, i);
	code_ranges_sort(&binary->symbols);
	code_ranges_sort(&binary->labels);
	code_ranges_sort(&binary->resolvers);
}

void symbol_index_deinit(struct binary *binary)
{
	ARRAY_FREE(&binary->all_symbols);
	ARRAY_FREE(&binary->symbols);
	ARRAY_FREE(&binary->labels);
	ARRAY_FREE(&binary->resolvers);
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

	return (struct code_symbol){ label->symbol, label->start, MIN(end, label->end), false };
}

bool binary_function_at(const struct binary *binary, uint64_t address, struct code_symbol *function)
{
	const struct code_range *sized = code_ranges_find(&binary->symbols, address);
	const struct code_range *label = code_ranges_find(&binary->labels, address);

	if (sized) {
		*function = (struct code_symbol){ sized->symbol, sized->start, sized->end, false };
	} else if (unwind_entry_find(binary, address, function)) {
		label = code_ranges_find(&binary->labels, function->start);
		function->name = label && label->start == function->start ? label->symbol : NULL;
	} else {
		*function = label ? code_of_label(binary, label) : (struct code_symbol){ 0 };
	}
	return address < function->end;
}
