#include <link.h>

/* NOLINTBEGIN(misc-unused-parameters): <link.h> dictates them */
#pragma GCC diagnostic ignored "-Wunused-parameter"

unsigned la_version(unsigned version)
{
	return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
	return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

Elf64_Addr la_x86_64_gnu_pltenter(Elf64_Sym *symbol, unsigned index, uintptr_t *user,
				  uintptr_t *definer, La_x86_64_regs *registers, unsigned *flags,
				  const char *name, long *frame_bytes)
{
	return symbol->st_value;
}
/* NOLINTEND(misc-unused-parameters) */
