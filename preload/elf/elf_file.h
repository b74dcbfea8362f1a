/* An ELF file, mapped for reading. Nothing in it is trusted. */
#ifndef TSCPROF_ELF_ELF_FILE_H
#define TSCPROF_ELF_ELF_FILE_H

#include "elf/object.h"

struct elf_file {
	int fd; /* negative while it is closed */
	const Elf64_Ehdr *header;
	size_t bytes;
	const Elf64_Shdr *sections;
	size_t section_count;
};

#define ELF_FILE_CLOSED ((struct elf_file){ .fd = -1 })

/* Fails, and leaves it closed, unless the file is for this CPU. */
bool elf_file_open(struct elf_file *file, const char *path);
/* Takes the descriptor over, also if it fails. That may be negative. */
bool elf_file_adopt(struct elf_file *file, int fd);
void elf_file_close(struct elf_file *file);

/* These return NULL for what is not there, or not wholly within the file. */
const Elf64_Phdr *elf_file_segments(const struct elf_file *file);
const Elf64_Shdr *elf_file_section(const struct elf_file *file, uint32_t type, const char *name);
const void *elf_file_contents(const struct elf_file *file, const Elf64_Shdr *section);

/* The section with this index, if it holds strings that all end. */
const char *elf_file_strings(const struct elf_file *file, size_t index, size_t *bytes);

bool elf_file_has_build_id(const struct elf_file *file, const struct trace_file_identity *identity);

#endif
