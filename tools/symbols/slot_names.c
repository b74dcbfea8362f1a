/* What each GOT slot leads to, from the relocations. */
#include "symbols/binary_parts.h"

static const char *name_of_relocation(const struct binary *binary, const GElf_Rela *relocation,
				      Elf_Scn *symbols)
{
	uint32_t type = GELF_R_TYPE(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (type ==
	    (binary_machine(binary) == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE)) {
		const struct code_range *resolver =
			code_ranges_find(&binary->resolvers, relocation->r_addend);

		return resolver ? resolver->symbol : NULL;
	}
	if (!GELF_R_SYM(relocation->r_info) || relocation->r_addend ||
	    !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(binary->elf, header.sh_link, symbol.st_name);
}

static void index_slots(struct binary *binary)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		GElf_Shdr header;
		GElf_Rela relocation;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		Elf_Data *data = elf_getdata(section, NULL);
		Elf_Scn *symbols = elf_getscn(binary->elf, header.sh_link);

		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			const char *name = name_of_relocation(binary, &relocation, symbols);

			if (name && relocation.r_offset)
				map_set_pointer(&binary->names_by_slot, relocation.r_offset, name);
		}
	}
	binary->has_slot_names = true;
}

const char *binary_slot_name(struct binary *binary, uint64_t slot)
{
	if (!binary->has_slot_names)
		index_slots(binary);
	return slot ? map_get_pointer(&binary->names_by_slot, slot) : NULL;
}
