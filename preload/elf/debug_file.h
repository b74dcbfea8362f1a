/* Finds the symbols that were split off an object, in the places where gdb looks. */
#ifndef TSCPROF_ELF_DEBUG_FILE_H
#define TSCPROF_ELF_DEBUG_FILE_H

#include "elf/elf_file.h"

/* `own` is the object's file, which may be closed. Opens only a file of this very build. */
bool debug_file_open(struct elf_file *debug, const struct object *object,
		     const struct elf_file *own);

/* Where the launcher has left the files of names_file.h, or NULL. */
extern const char *debug_file_names_directory;

/* Opens the symbol table that the launcher made for the object, if it did. */
bool debug_file_open_names(struct elf_file *names, const struct object *object);

#endif
