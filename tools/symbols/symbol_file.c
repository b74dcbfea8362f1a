#include "symbols/symbol_file.h"
#include <elf.h>
#include <string.h>

/* One table of strings holds the sections' names, and then the symbols'. */
#define SYMBOLS_NAME "\0.symtab"
#define SECTION_NAMES SYMBOLS_NAME "\0.strtab"

enum {
	SECTION_NONE,
	SECTION_SYMBOLS,
	SECTION_STRINGS,
	SECTION_COUNT
};

struct file_start {
	Elf64_Ehdr header;
	Elf64_Shdr sections[SECTION_COUNT];
	Elf64_Sym no_symbol;
};

static void write_start(const struct binary *binary, FILE *file)
{
	const code_symbol_array *symbols = binary_symbols(binary);
	struct file_start start = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_machine = binary_machine(binary),
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct file_start, sections),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = SECTION_COUNT,
			.e_shstrndx = SECTION_STRINGS,
		},
		.sections[SECTION_SYMBOLS] = {
			.sh_name = 1,
			.sh_type = SHT_SYMTAB,
			.sh_offset = offsetof(struct file_start, no_symbol),
			.sh_size = (symbols->count + 1) * sizeof(Elf64_Sym),
			.sh_link = SECTION_STRINGS,
			.sh_info = symbols->count + 1,
			.sh_entsize = sizeof(Elf64_Sym),
		},
		.sections[SECTION_STRINGS] = {
			.sh_name = sizeof(SYMBOLS_NAME),
			.sh_type = SHT_STRTAB,
			.sh_offset = sizeof(start) + symbols->count * sizeof(Elf64_Sym),
			.sh_size = sizeof(SECTION_NAMES),
		},
	};

	ARRAY_EACH(symbol, symbols)
		start.sections[SECTION_STRINGS].sh_size += strlen(symbol->name) + 1;
	fwrite(&start, sizeof(start), 1, file);
}

void symbol_file_write(const struct binary *binary, FILE *file)
{
	size_t name = sizeof(SECTION_NAMES);

	write_start(binary, file);
	ARRAY_EACH(symbol, binary_symbols(binary)) {
		Elf64_Sym entry = {
			.st_name = name,
			.st_info = ELF64_ST_INFO(STB_LOCAL,
						 symbol->is_indirect ? STT_GNU_IFUNC : STT_FUNC),
			.st_other = symbol->other,
			.st_shndx = SECTION_SYMBOLS, /* Any section says that it is defined. */
			.st_value = symbol->start,
			.st_size = symbol->end - symbol->start,
		};

		fwrite(&entry, sizeof(entry), 1, file);
		name += strlen(symbol->name) + 1;
	}
	fwrite(SECTION_NAMES, sizeof(SECTION_NAMES), 1, file);
	ARRAY_EACH(symbol, binary_symbols(binary))
		fwrite(symbol->name, strlen(symbol->name) + 1, 1, file);
}
