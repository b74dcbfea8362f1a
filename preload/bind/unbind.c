#include "bind/unbind.h"
#include "record/wrapper.h"

static bool unbind(struct object *object, const Elf64_Rela *relocations, size_t count)
{
	bool is_whole = true;

	for (const Elf64_Rela *at = relocations; at < relocations + count; at++) {
		uint32_t type = ELF64_R_TYPE(at->r_info);
		uintptr_t slot = object->load_bias + at->r_offset;

		if (type != ARCH_RELOCATION_JUMP_SLOT && type != ARCH_RELOCATION_GLOB_DAT)
			continue;

		uintptr_t value = *(const uintptr_t *)slot;
		const struct wrapper *wrapper = wrapper_of_stub(value);

		if (wrapper)
			is_whole &= object_replace_word(object, slot, value,
							wrapper->definition->address);
	}
	return is_whole;
}

bool unbind_slots(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;

	return unbind(object, dynamic->call_relocations, dynamic->call_count) &&
	       unbind(object, dynamic->relocations + dynamic->relative_count,
		      dynamic->relocation_count - dynamic->relative_count);
}
