#include "elf/object_scan.h"
#include "arch/arch.h"

struct listener {
	void (*found)(void *context, uintptr_t address);
	void *context;
};

static void report_word(void *context, uintptr_t *word)
{
	const struct listener *listener = context;

	listener->found(listener->context, *word);
}

void object_scan_addresses(const struct object *object,
			   void (*found)(void *context, uintptr_t address), void *context)
{
	const struct dynamic *dynamic = &object->dynamic;

	for (size_t i = 0; i < dynamic->relocation_count; i++) {
		const Elf64_Rela *relocation = &dynamic->relocations[i];
		uint32_t type = ELF64_R_TYPE(relocation->r_info);

		if (type == ARCH_RELOCATION_RELATIVE || type == ARCH_RELOCATION_IRELATIVE)
			found(context, object->load_bias + relocation->r_addend);
	}
	dynamic_visit_packed(dynamic, report_word, &(struct listener){ found, context });
	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;

		if (segment_is_readable_code(segment))
			arch_scan_addresses(start, start + segment->p_filesz, object->code_start,
					    object->code_end, found, context);
	}
}

void object_scan_branches(const struct object *object,
			  void (*found)(void *context, const struct branch *branch), void *context)
{
	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;

		if (segment_is_readable_code(segment))
			arch_scan_branches(start, start + segment->p_filesz, object->code_start,
					   object->code_end, found, context);
	}
}
