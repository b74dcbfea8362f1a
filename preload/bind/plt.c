#include "bind/plt.h"
#include "choose/selection.h"
#include "elf/code_draft.h"
#include "elf/symbols.h"
#include "run/run.h"

/* In a marked PLT, each relocation's addend says where the jump through its slot lies. */
static struct arch_code_edit repair_of(const struct object *object, const Elf64_Rela *relocation)
{
	if (!relocation->r_addend || ELF64_R_TYPE(relocation->r_info) != ARCH_RELOCATION_JUMP_SLOT)
		return (struct arch_code_edit){ 0 };

	uintptr_t jump = object->load_bias + relocation->r_addend;
	struct code_bounds code = object_code_around(object, jump);

	return code.start ? arch_plt_repair(jump, object->load_bias + relocation->r_offset,
					    code.start, code.end)
			  : (struct arch_code_edit){ 0 };
}

static bool apply_repairs(const struct object *object, struct code_bounds bounds)
{
	const struct dynamic *dynamic = &object->dynamic;
	const Elf64_Phdr *segment =
		object_segment_around(object, bounds.start, bounds.end - bounds.start);
	struct code_draft draft = code_draft_around(bounds.start, bounds.end);
	struct elf_file file;

	object_file_open(&file, object);

	bool is_open = segment && code_draft_open(&draft, object, segment, file.fd);

	elf_file_close(&file);
	for (size_t i = 0; is_open && i < dynamic->call_count; i++) {
		struct arch_code_edit edit = repair_of(object, &dynamic->call_relocations[i]);

		code_draft_write(&draft, edit.address, edit.code, edit.bytes);
	}
	if (is_open && code_seal(draft.copy, draft.bytes) && code_draft_install(&draft))
		return true;
	code_draft_discard(&draft);
	return false;
}

void plt_repair(const struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;
	struct code_bounds bounds = { UINTPTR_MAX, 0 };
	size_t needed = 0;

	for (size_t i = 0; i < dynamic->call_count; i++) {
		const Elf64_Rela *relocation = &dynamic->call_relocations[i];
		struct arch_code_edit edit = repair_of(object, relocation);

		if (!edit.address)
			continue;
		if (edit.address < bounds.start)
			bounds.start = edit.address;
		if (edit.address + edit.bytes > bounds.end)
			bounds.end = edit.address + edit.bytes;
		needed += selection_concerns(
			object, dynamic_name(dynamic, dynamic_symbol_of(dynamic, relocation)));
	}
	/* An object none of whose slots we will change keeps its quicker jumps. */
	if (needed && !apply_repairs(object, bounds))
		run_count_loss(LOSS_SLOTS, needed);
}
