#include "elf/elf_file.h"
#include "base/memory.h"
#include "base/sys.h"
#include <string.h>

static const void *table_at(const struct elf_file *file, uint64_t offset, uint64_t count,
			    size_t item_bytes)
{
	return offset <= file->bytes && count <= (file->bytes - offset) / item_bytes
		       ? (const char *)file->header + offset
		       : NULL;
}

static void find_sections(struct elf_file *file)
{
	const Elf64_Ehdr *header = file->header;
	const Elf64_Shdr *first = table_at(file, header->e_shoff, 1, sizeof(*first));

	if (!header->e_shoff || !first)
		return;

	/* A count that is too large for the header stands in the first section. */
	size_t count = header->e_shnum ? header->e_shnum : first->sh_size;

	file->sections = table_at(file, header->e_shoff, count, sizeof(*first));
	file->section_count = file->sections ? count : 0;
}

static bool map_whole(struct elf_file *file)
{
	struct stat status;

	if (sys_fstat(file->fd, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size < (off_t)sizeof(Elf64_Ehdr))
		return false;

	long start = sys(SYS_mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file->fd, 0);

	if (start < 0)
		return false;
	file->header = (const Elf64_Ehdr *)start;
	file->bytes = status.st_size;
	return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	return elf_file_adopt(file, sys_open(path, O_RDONLY | O_NONBLOCK, 0));
}

bool elf_file_adopt(struct elf_file *file, int fd)
{
	*file = (struct elf_file){ .fd = fd };
	if (file->fd < 0 || !map_whole(file) ||
	    memcmp(file->header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    file->header->e_ident[EI_CLASS] != ELFCLASS64 ||
	    file->header->e_machine != ARCH_MACHINE) {
		elf_file_close(file);
		return false;
	}
	find_sections(file);
	return true;
}

void elf_file_close(struct elf_file *file)
{
	if (file->header)
		sys(SYS_munmap, file->header, file->bytes);
	if (file->fd >= 0)
		sys_close(file->fd);
	*file = ELF_FILE_CLOSED;
}

const Elf64_Phdr *elf_file_segments(const struct elf_file *file)
{
	return table_at(file, file->header->e_phoff, file->header->e_phnum, sizeof(Elf64_Phdr));
}

const void *elf_file_contents(const struct elf_file *file, const Elf64_Shdr *section)
{
	return section && section->sh_type != SHT_NOBITS && !(section->sh_flags & SHF_COMPRESSED)
		       ? table_at(file, section->sh_offset, section->sh_size, 1)
		       : NULL;
}

const char *elf_file_strings(const struct elf_file *file, size_t index, size_t *bytes)
{
	const Elf64_Shdr *section = index < file->section_count ? &file->sections[index] : NULL;
	const char *strings = elf_file_contents(file, section);

	*bytes = strings ? section->sh_size : 0;
	return *bytes && !strings[*bytes - 1] ? strings : NULL;
}

static bool is_named(const struct elf_file *file, const Elf64_Shdr *section, const char *name)
{
	size_t index = file->header->e_shstrndx;
	size_t bytes;
	const char *names = elf_file_strings(
		file, index == SHN_XINDEX ? file->sections->sh_link : index, &bytes);

	return names && section->sh_name < bytes && strcmp(names + section->sh_name, name) == 0;
}

const Elf64_Shdr *elf_file_section(const struct elf_file *file, uint32_t type, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (file->sections[i].sh_type == type && is_named(file, &file->sections[i], name))
			return &file->sections[i];
	return NULL;
}

bool elf_file_has_build_id(const struct elf_file *file, const struct trace_file_identity *identity)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const Elf64_Shdr *section = &file->sections[i];
		const void *notes =
			section->sh_type == SHT_NOTE ? elf_file_contents(file, section) : NULL;
		size_t bytes;
		const void *id = notes ? notes_find((uintptr_t)notes, section->sh_size,
						    ELF_NOTE_GNU, NT_GNU_BUILD_ID, &bytes)
				       : NULL;

		if (id)
			return bytes == identity->build_id_bytes &&
			       memcmp(id, identity->build_id, bytes) == 0;
	}
	return false;
}
