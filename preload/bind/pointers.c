#include "bind/pointers.h"
#include "bind/answers.h"
#include "bind/calls.h"
#include "bind/definitions.h"
#include "choose/census.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "patch/patches.h"
#include "record/hook.h"
#include "run/run.h"
#include "shared/text/text.h"

#define NAME_FILTER_BITS 4096

static bool any_moved;
/* Matters only under the default selection, where a name alone does not say what was chosen. */
static uint8_t moved_names[NAME_FILTER_BITS / 8];
/* The addresses that objects already running hold in their relocated words. */
static struct word_table held_addresses;

static unsigned name_bit(const char *name)
{
	return text_hash(TEXT_HASH_SEED, name, strlen(name)) % NAME_FILTER_BITS;
}

bool pointers_any_moved(void)
{
	return __atomic_load_n(&any_moved, __ATOMIC_RELAXED);
}

bool pointers_may_have_moved(const char *name)
{
	unsigned bit = name_bit(name);

	return moved_names[bit / 8] >> bit % 8 & 1;
}

static bool list_held_addresses(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;

	for (size_t i = dynamic->relative_count; i < dynamic->relocation_count; i++) {
		const Elf64_Rela *relocation = &dynamic->relocations[i];
		uint32_t type = ELF64_R_TYPE(relocation->r_info);
		uintptr_t value;

		if (type != ARCH_RELOCATION_GLOB_DAT && type != ARCH_RELOCATION_ABSOLUTE)
			continue;
		memcpy(&value, (void *)(object->load_bias + relocation->r_offset), sizeof(value));
		if (value && !word_table_find(&held_addresses, value) &&
		    !word_table_add(&held_addresses, &memory_scratch, value, true))
			return false;
	}
	return object->has_listed_pointers = true;
}

/* Code that has run may have copied its pointers anywhere, so it is too late to change them. */
static bool is_held_by_running_code(uintptr_t address)
{
	if (!held_addresses.entries)
		word_table_init(&held_addresses);
	objects_for_each(object)
		if (!object->is_fresh && !object->has_listed_pointers &&
		    !list_held_addresses(object))
			return true;
	return word_table_find(&held_addresses, address);
}

static enum wrapper_role role_of(bool is_timed)
{
	if (!is_timed)
		return ROLE_HOOK_ONLY;
	return run.patterns.selects ? ROLE_TIMED : ROLE_TIMED_FROM_EXECUTABLE;
}

static uintptr_t decide(struct bound_definition *entry, struct object *holder, bool is_timed)
{
	struct definition *definition = &entry->definition;

	/* It may have been copied anywhere, and the copies must outlast a detach. */
	if (run.is_attached)
		return definition->address;
	for (struct bound_definition *other = definitions_at(definition->address); other;
	     other = other->alias)
		if (other->pointer && other->definition.definer == definition->definer &&
		    other->symbol_value == entry->symbol_value)
			return other->pointer;
	if (answers_takes_address(holder, holder->load_bias + entry->symbol_value,
				  census_is_named(definition->name, definition->definer)) ||
	    (!holder->is_fresh && is_held_by_running_code(definition->address)))
		return definition->address;

	const struct wrapper *wrapper = definitions_wrapper(entry, role_of(is_timed));

	if (!wrapper)
		return definition->address;
	__atomic_store_n(&any_moved, true, __ATOMIC_RELAXED);
	if (!run.patterns.selects) {
		unsigned bit = name_bit(definition->name);

		moved_names[bit / 8] |= 1 << bit % 8;
	}
	return wrapper_stub(wrapper);
}

/* Returns NULL for data, and for the PLT entry that stands for a function in a fixed executable. */
static struct bound_definition *find_decided(const char *name, uintptr_t address,
					     struct object *definer, bool is_timed)
{
	for (struct bound_definition *entry = definitions_at(address); entry; entry = entry->alias)
		if (entry->pointer && entry->definition.definer == definer &&
		    strcmp(entry->definition.name, name) == 0)
			return entry;

	const Elf64_Sym *symbol = dynamic_find_function(&definer->dynamic, name, address);

	if (!symbol || symbol->st_other & ARCH_FOREIGN_CONVENTION)
		return NULL;

	struct bound_definition *entry = definitions_find(address, name, definer);

	if (entry) {
		entry->symbol_value = symbol->st_value;
		entry->is_indirect = symbol_is_indirect(symbol);
		entry->pointer = decide(entry, definer, is_timed);
	}
	return entry;
}

uintptr_t pointers_wrap(struct object *user, const char *name, uintptr_t address,
			uintptr_t got_slot)
{
	struct object *definer = wrapper_of_stub(address) ? NULL : definitions_definer(address);
	bool is_timed = definer && selection_times(user, name, definer) &&
			!patches_cover(definer, name, address);

	if (!definer || (!is_timed && !hook_of(name, definer)))
		return address;

	struct bound_definition *entry = find_decided(name, address, definer, is_timed);

	if (!entry)
		return address;

	const struct wrapper *moved_to = wrapper_of_stub(entry->pointer);
	bool is_served = moved_to && moved_to->definition == &entry->definition &&
			 (!is_timed || moved_to->role != ROLE_HOOK_ONLY);

	/* That stub must look at each caller, which is too slow for skipped calls. */
	bool is_served_slowly = is_served && is_timed && run.may_skip &&
				moved_to->role == ROLE_TIMED_FROM_EXECUTABLE;

	/* A slot that is never read as a value can have a stub of its own. */
	if ((!is_served || is_served_slowly) && got_slot &&
	    answers_only_calls_slot(user, got_slot, census_is_named(name, definer))) {
		if (is_served_slowly)
			census_add_wrapped(user, name, definer);
		return calls_wrap(user, name, address);
	}
	if (is_timed && !is_served && !entry->has_reported_pointers) {
		entry->has_reported_pointers = true;
		census_add_missed_pointers(user, name, definer,
					   moved_to ? moved_to->definition : NULL);
	} else if (is_timed && is_served) {
		census_add_wrapped(user, name, definer);
	}
	return entry->pointer;
}

static bool is_alias_of(const struct bound_definition *entry, const char *name)
{
	if (!name || !entry->is_indirect)
		return true;

	const Elf64_Sym *symbol =
		dynamic_find_function(&entry->definition.definer->dynamic, name, 0);

	return symbol && symbol->st_value == entry->symbol_value;
}

uintptr_t pointers_replacement(uintptr_t address, const char *name)
{
	for (struct bound_definition *entry = definitions_at(address); entry; entry = entry->alias)
		if (wrapper_of_stub(entry->pointer) && is_alias_of(entry, name))
			return entry->pointer;
	return address;
}
