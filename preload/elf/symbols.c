#include "elf/symbols.h"
#include "base/sys.h"
#include "elf/debug_file.h"
#include <string.h>

static bool is_same_build(const struct elf_file *file, const struct object *object)
{
	const Elf64_Phdr *segments = elf_file_segments(file);
	struct stat status;

	if (!segments || file->header->e_phnum != object->segment_count ||
	    memcmp(segments, object->segments, object->segment_count * sizeof(*segments)) != 0)
		return false;
	if (object->identity.build_id_bytes)
		return elf_file_has_build_id(file, &object->identity);
	return sys_fstat(file->fd, &status) == 0 && file->bytes == object->identity.file_bytes &&
	       timespec_ns(status.st_mtim) == object->identity.modified_ns;
}

static bool open_same_build(struct elf_file *file, const struct object *object, const char *path)
{
	if (elf_file_open(file, path) && !is_same_build(file, object))
		elf_file_close(file);
	return file->header;
}

void object_file_open(struct elf_file *file, const struct object *object)
{
	*file = ELF_FILE_CLOSED;
	/* The vDSO's name is no path. An executable can be read even after it has been deleted. */
	if (object->path[0] == '/' && !open_same_build(file, object, object->path) &&
	    object->is_executable)
		open_same_build(file, object, OWN_EXECUTABLE);
}

static bool find_table(struct symbols *symbols, const struct elf_file *file)
{
	const Elf64_Shdr *section = elf_file_section(file, SHT_SYMTAB, ".symtab");

	symbols->table = elf_file_contents(file, section);
	if (!symbols->table ||
	    !(symbols->names = elf_file_strings(file, section->sh_link, &symbols->names_bytes)))
		return false;
	symbols->table_count = section->sh_size / sizeof(Elf64_Sym);
	return true;
}

void symbols_init(struct symbols *symbols, const struct object *object)
{
	*symbols = (struct symbols){
		.object = object,
		.debug_file = ELF_FILE_CLOSED,
		.exported_count = dynamic_symbol_count(&object->dynamic),
	};
	object_file_open(&symbols->file, object);
	if (!find_table(symbols, &symbols->file) &&
	    (debug_file_open(&symbols->debug_file, object, &symbols->file) ||
	     debug_file_open_names(&symbols->debug_file, object)))
		find_table(symbols, &symbols->debug_file);
}

void symbols_deinit(struct symbols *symbols)
{
	elf_file_close(&symbols->file);
	elf_file_close(&symbols->debug_file);
}

bool symbols_next(const struct symbols *symbols, struct symbol *symbol)
{
	const struct dynamic *dynamic = &symbols->object->dynamic;

	while (symbol->next < symbols->exported_count + symbols->table_count) {
		size_t index = symbol->next++;
		bool is_exported = index < symbols->exported_count;
		const Elf64_Sym *entry = is_exported
						 ? &dynamic->symbols[index]
						 : &symbols->table[index - symbols->exported_count];

		if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS || !entry->st_name ||
		    (!is_exported && entry->st_name >= symbols->names_bytes))
			continue;
		symbol->entry = entry;
		symbol->name = (is_exported ? dynamic->strings : symbols->names) + entry->st_name;
		symbol->address = dynamic->load_bias + entry->st_value;
		symbol->is_exported = is_exported;
		return true;
	}
	return false;
}
