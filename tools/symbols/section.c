#include "symbols/section.h"
#include "base/memory.h"
#include <fcntl.h>
#include <gelf.h>
#include <string.h>

Elf_Scn *section_named(Elf *elf, const char *wanted)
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

bool section_is_in_file(const char *path, const char *name, unsigned compression)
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
