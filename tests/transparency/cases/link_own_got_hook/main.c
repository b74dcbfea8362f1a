#include <assert.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

typedef long stepper(long n);

extern long step_calls;
stepper step;

static stepper *found;

static long twice_the_step(long n)
{
	return 2 * found(n);
}

static uintptr_t tag(Elf64_Sxword wanted)
{
	const Elf64_Dyn *entry = _DYNAMIC;

	while (entry->d_tag != wanted)
		entry++;
	return entry->d_un.d_ptr;
}

static stepper **slot_of(const char *name)
{
	const Elf64_Rela *relocation = (const Elf64_Rela *)tag(DT_JMPREL);
	const Elf64_Sym *symbols = (const Elf64_Sym *)tag(DT_SYMTAB);

	while (strcmp((char *)tag(DT_STRTAB) + symbols[ELF64_R_SYM(relocation->r_info)].st_name,
		      name) != 0)
		relocation++;
	return (stepper **)(_r_debug.r_map->l_addr + relocation->r_offset);
}

int main(void)
{
	assert(step(0) == 1);
	found = *slot_of("step");
	*slot_of("step") = twice_the_step;
	for (long i = 0; i < 1000; i++)
		assert(step(i) == 2 * (i + 1));
	printf("calls step %ld\nok\n", step_calls);
}
