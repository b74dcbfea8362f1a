#include "bind/slots.h"
#include "arch/arch.h"
#include "bind/answers.h"
#include "bind/calls.h"
#include "bind/definitions.h"
#include "bind/lazy.h"
#include "bind/pointers.h"
#include "choose/census.h"
#include "choose/selection.h"
#include "run/run.h"

static uintptr_t word_at(uintptr_t address)
{
	return *(const uintptr_t *)address;
}

static void replace(struct object *object, uintptr_t slot, uintptr_t old, uintptr_t new)
{
	if (new != old && !object_replace_word(object, slot, old, new))
		run_count_loss(LOSS_SLOTS, 1);
}

static bool is_unresolved(const struct object *object, const Elf64_Sym *symbol, uintptr_t value)
{
	bool is_own_definition =
		symbol->st_shndx != SHN_UNDEF && value == object->load_bias + symbol->st_value;

	return lazy_is_in_use(object) && object_holds_code(object, value) && !is_own_definition;
}

static void bind_calls(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;
	size_t unresolved = 0;

	for (size_t i = 0; i < dynamic->call_count; i++) {
		const Elf64_Rela *relocation = &dynamic->call_relocations[i];
		const Elf64_Sym *symbol = dynamic_symbol_of(dynamic, relocation);
		const char *name = dynamic_name(dynamic, symbol);
		uintptr_t slot = object->load_bias + relocation->r_offset;

		if (ELF64_R_TYPE(relocation->r_info) != ARCH_RELOCATION_JUMP_SLOT ||
		    symbol->st_other & ARCH_FOREIGN_CONVENTION || !selection_concerns(object, name))
			continue;

		uintptr_t value = word_at(slot);

		if (is_unresolved(object, symbol, value)) {
			unresolved++;
			census_add_wrapped(object, name, NULL);
		} else if (value) {
			replace(object, slot, value, calls_wrap(object, name, value));
			census_add_wrapped(object, name, definitions_definer(value));
		}
	}
	if (unresolved && !lazy_intercept(object))
		run_count_loss(LOSS_SLOTS, unresolved);
}

static bool holds_pointer(const Elf64_Rela *relocation)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

	return (type == ARCH_RELOCATION_GLOB_DAT || type == ARCH_RELOCATION_ABSOLUTE) &&
	       !relocation->r_addend && relocation->r_offset % WORD_BYTES == 0;
}

static uintptr_t got_slot_of(const struct object *object, const Elf64_Rela *relocation)
{
	return ELF64_R_TYPE(relocation->r_info) == ARCH_RELOCATION_GLOB_DAT
		       ? object->load_bias + relocation->r_offset
		       : 0;
}

static void bind_pointers(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;
	/* Linkers sort relocations by symbol, and one virtual function can be in many tables. */
	struct {
		uint64_t info;
		uintptr_t old;
		uintptr_t new;
	} last = { 0 };

	for (size_t i = dynamic->relative_count; i < dynamic->relocation_count; i++) {
		const Elf64_Rela *relocation = &dynamic->relocations[i];
		const Elf64_Sym *symbol = dynamic_symbol_of(dynamic, relocation);
		uintptr_t slot = object->load_bias + relocation->r_offset;

		if (!holds_pointer(relocation) || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
			continue;
		if (relocation->r_info != last.info || word_at(slot) != last.old) {
			const char *name = dynamic_name(dynamic, symbol);

			last.info = relocation->r_info;
			last.new = last.old = word_at(slot);
			if (selection_concerns(object, name))
				last.new = pointers_wrap(object, name, last.old,
							 got_slot_of(object, relocation));
		}
		replace(object, slot, last.old, last.new);
	}
}

void slots_bind_by_name(struct object *object)
{
	bind_calls(object);
	bind_pointers(object);
}

static void bind_copied_data(struct object *object, const Elf64_Rela *relocation)
{
	uintptr_t start = object->load_bias + relocation->r_offset;
	uintptr_t end = start + dynamic_symbol_of(&object->dynamic, relocation)->st_size;

	for (uintptr_t at = start + -start % WORD_BYTES; at + WORD_BYTES <= end; at += WORD_BYTES)
		replace(object, at, word_at(at), pointers_replacement(word_at(at), NULL));
}

static void bind_alias(struct object *object, const Elf64_Rela *relocation)
{
	const struct dynamic *dynamic = &object->dynamic;
	const char *name = dynamic_name(dynamic, dynamic_symbol_of(dynamic, relocation));
	uintptr_t slot = object->load_bias + relocation->r_offset;
	uintptr_t value = word_at(slot);
	uintptr_t stub = pointers_replacement(value, name);

	if (stub == value)
		return;

	bool is_other_name = strcmp(wrapper_of_stub(stub)->definition->name, name) != 0;

	/*
	 * Calls under another name are not the selected function's, where we can tell them apart.
	 */
	if (!is_other_name || !got_slot_of(object, relocation) ||
	    !answers_only_calls_slot(object, slot, false))
		replace(object, slot, value, stub);
}

void slots_bind_by_value(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;
	uintptr_t last_unwrapped = 0;

	for (size_t i = dynamic->relative_count; i < dynamic->relocation_count; i++) {
		const Elf64_Rela *relocation = &dynamic->relocations[i];

		if (ELF64_R_TYPE(relocation->r_info) == ARCH_RELOCATION_COPY)
			bind_copied_data(object, relocation);
		if (!holds_pointer(relocation))
			continue;

		uintptr_t value = word_at(object->load_bias + relocation->r_offset);

		/* Most lead to data, and often to the same as the one before. */
		if (value == last_unwrapped || wrapper_of_stub(value))
			continue;
		if (definitions_at(value))
			bind_alias(object, relocation);
		else
			last_unwrapped = value;
	}
}
