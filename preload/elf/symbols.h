/* All that a loaded object defines: its exports, then the .symtab of its file or its debug file. */
#ifndef TSCPROF_ELF_SYMBOLS_H
#define TSCPROF_ELF_SYMBOLS_H

#include "elf/elf_file.h"

struct symbols {
	const struct object *object;
	struct elf_file file; /* closed if it has gone, or is no longer what was loaded */
	struct elf_file debug_file;
	size_t exported_count;
	const Elf64_Sym *table;
	size_t table_count;
	const char *names;
	size_t names_bytes;
};

/* Valid until symbols_deinit(). */
struct symbol {
	const Elf64_Sym *entry;
	const char *name;
	uintptr_t address;
	bool is_exported; /* .symtab repeats such a symbol without this mark. */
	size_t next;
};

/* Leaves `file` closed unless it is the one that the object was loaded from. */
void object_file_open(struct elf_file *file, const struct object *object);

void symbols_init(struct symbols *symbols, const struct object *object);
void symbols_deinit(struct symbols *symbols);

/* Begin with a zeroed symbol. Returns false after the last. */
bool symbols_next(const struct symbols *symbols, struct symbol *symbol);

#endif
