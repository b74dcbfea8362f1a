#include "bind/definitions.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "record/hook.h"
#include "record/pacing.h"
#include "run/run.h"
#include "shared/text/text.h"
#include <string.h>

/* No code lives at such an address, so a region's name can stand in for one. */
#define REGION_ADDRESS_BIT (1ULL << 63)

static struct word_table entries;

static void abandon(void *memory, size_t bytes)
{
	(void)memory;
	(void)bytes;
}

/* Most programs' tables are too small to be worth a mapping of their own. */
static const struct scratch_allocator kept = { .allocate = memory_keep, .release = abandon };

/* An address may be 0, and a key may not. */
static uint64_t key_of(uintptr_t address)
{
	return ~address;
}

struct bound_definition *definitions_at(uintptr_t address)
{
	return entries.count ? (void *)word_table_find(&entries, key_of(address)) : NULL;
}

static bool enter(struct bound_definition *entry)
{
	struct bound_definition *first = definitions_at(entry->definition.address);

	entry->alias = first ? first->alias : NULL;
	if (first) {
		first->alias = entry;
		return true;
	}
	if (!entries.entries)
		word_table_init(&entries);
	return word_table_set(&entries, &kept, key_of(entry->definition.address), (uintptr_t)entry);
}

static struct bound_definition *add(uintptr_t address, const char *name, struct object *definer)
{
	struct bound_definition *entry = memory_keep(sizeof(*entry));

	/* Unless the program is just starting, the name's object may be unloaded. */
	if (!entry || (!run.is_starting && !(name = memory_keep_string(name))))
		return NULL;
	entry->definition =
		(struct definition){ .name = name, .address = address, .definer = definer };
	return enter(entry) ? entry : NULL;
}

struct bound_definition *definitions_find(uintptr_t address, const char *name,
					  struct object *definer)
{
	for (struct bound_definition *entry = definitions_at(address); entry; entry = entry->alias)
		if (entry->definition.definer == definer &&
		    strcmp(entry->definition.name, name) == 0)
			return entry;

	struct bound_definition *entry = add(address, name, definer);

	if (!entry) {
		run_count_loss(LOSS_DEFINITIONS, 1);
		return NULL;
	}
	if (definer) {
		entry->next_of_definer = definer->definitions;
		definer->definitions = entry;
	}
	entry->definition.hook = hook_of(name, definer);
	definition_describe(&entry->definition);
	return entry;
}

struct bound_definition *definitions_find_region(const char *name, struct object *user)
{
	uintptr_t address = text_hash(TEXT_HASH_SEED, name, strlen(name)) | REGION_ADDRESS_BIT;
	struct bound_definition *entry = definitions_at(address);

	if (!entry && (entry = add(address, name, user)))
		entry->definition.flags = DEFINITION_REGION;
	return entry;
}

static struct wrapper *add_wrapper(struct definition *definition, enum wrapper_role role)
{
	if (!definition->hook || !definition->hook->is_seldom_replaced)
		return wrapper_add(definition, role, hook_target(definition));

	struct wrapper *usual = wrapper_add(definition, role, definition->address);

	return wrapper_add(definition, role, hook_target(definition)) ? usual : NULL;
}

struct wrapper *definitions_wrapper(struct bound_definition *entry, enum wrapper_role role)
{
	if (!entry->wrappers[role] &&
	    !(entry->wrappers[role] = add_wrapper(&entry->definition, role)))
		run_count_loss(LOSS_DEFINITIONS, 1);
	return entry->wrappers[role];
}

void definitions_withdraw(const struct object *definer)
{
	for (struct bound_definition *at = definer->definitions; at; at = at->next_of_definer) {
		struct bound_definition *first = definitions_at(at->definition.address);

		/* Its aliases go with the first. */
		if (first)
			word_table_set(&entries, &kept, key_of(first->definition.address), 0);
		pacing_withdraw(&at->definition);
	}
}

void definitions_restore(const struct object *definer, uintptr_t distance)
{
	for (struct bound_definition *at = definer->definitions; at; at = at->next_of_definer) {
		struct definition *definition = &at->definition;

		if (at->pointer == definition->address)
			at->pointer += distance;
		definition->address += distance;
		for (int role = 0; role < ROLE_CALIBRATION; role++)
			if (at->wrappers[role])
				sites_set_target(at->wrappers[role], hook_target(definition));
		pacing_restore(definition);
		enter(at);
	}
}

struct object *definitions_definer(uintptr_t address)
{
	struct object *holder = objects_find_code(address);

	/* libc's time() and gettimeofday() are indirect functions that choose the vDSO's. */
	if (holder && object_holds_code(holder, (uintptr_t)system_functions.vdso_clock_gettime))
		return objects_libc();
	return holder;
}
