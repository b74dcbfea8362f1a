/* The sections of an ELF file, by name. */
#ifndef TSCPROF_TOOLS_SYMBOLS_SECTION_H
#define TSCPROF_TOOLS_SYMBOLS_SECTION_H

#include <libelf.h>
#include <stdbool.h>

/* Returns NULL if there is none, or no file. */
Elf_Scn *section_named(Elf *elf, const char *wanted);

/* Whether the file has this section and, if `compression` is not 0, keeps it in that way. */
bool section_is_in_file(const char *path, const char *name, unsigned compression);

#endif
