/* The tables that a loaded object's dynamic section names. */
#ifndef TSCPROF_ELF_DYNAMIC_H
#define TSCPROF_ELF_DYNAMIC_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dynamic {
	uintptr_t load_bias;
	const Elf64_Sym *symbols;
	const char *strings;
	const uint32_t *gnu_hash;
	const uint32_t *sysv_hash;
	const Elf64_Rela *relocations;
	size_t relocation_count;
	size_t relative_count; /* This many come first and name no symbol. */
	const uint64_t *packed_relocations;
	size_t packed_count;
	const Elf64_Rela *call_relocations;
	size_t call_count;
	Elf64_Dyn *call_relocations_tag;
	uintptr_t *plt_got;
};

void dynamic_parse(struct dynamic *dynamic, uintptr_t load_bias, Elf64_Dyn *section);

static inline const char *dynamic_name(const struct dynamic *dynamic, const Elf64_Sym *symbol)
{
	return dynamic->strings + symbol->st_name;
}

static inline const Elf64_Sym *dynamic_symbol_of(const struct dynamic *dynamic,
						 const Elf64_Rela *relocation)
{
	return &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
}

static inline bool symbol_is_indirect(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

static inline bool symbol_is_function(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC || symbol_is_indirect(symbol);
}

/*
 * Finds a function that the object defines. Unless `address` is 0, only the version that lives
 * there will do, or an indirect one, which may have chosen any address.
 */
const Elf64_Sym *dynamic_find_function(const struct dynamic *dynamic, const char *name,
				       uintptr_t address);

/* The address of any symbol that the object defines, or NULL. */
void *dynamic_find_address(const struct dynamic *dynamic, const char *name);

/* The name of the symbol whose address the loader stores in this slot, or NULL. */
const char *dynamic_slot_name(const struct dynamic *dynamic, uintptr_t slot);

size_t dynamic_symbol_count(const struct dynamic *dynamic);

/* Reports each word that a packed relative relocation names. */
void dynamic_visit_packed(const struct dynamic *dynamic,
			  void (*visit)(void *context, uintptr_t *word), void *context);

#endif
