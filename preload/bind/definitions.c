#include "bind/definitions.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "record/hook.h"
#include "run/run.h"
#include "shared/text/text.h"

/* No code lives at such an address, so a region's name can stand in for one. */
#define REGION_ADDRESS_BIT (1ULL << 63)

static struct bound_definition *entries;

struct bound_definition *definitions_at(uintptr_t address)
{
	struct bound_definition *entry;

	HASH_FIND(hh, entries, &address, sizeof(address), entry);
	return entry;
}

static struct bound_definition *add(struct bound_definition *first, uintptr_t address,
				    const char *name, struct object *definer)
{
	struct bound_definition *entry = memory_keep(sizeof(*entry));

	/* Unless the program is just starting, the name's object may be unloaded. */
	if (!entry || (!run.is_starting && !(name = memory_keep_string(name))))
		return NULL;
	entry->definition =
		(struct definition){ .name = name, .address = address, .definer = definer };
	if (first) {
		entry->alias = first->alias;
		return first->alias = entry;
	}
	HASH_ADD(hh, entries, definition.address, sizeof(address), entry);
	return entry->hh.tbl ? entry : NULL;
}

struct bound_definition *definitions_find(uintptr_t address, const char *name,
					  struct object *definer)
{
	struct bound_definition *first = definitions_at(address);

	for (struct bound_definition *entry = first; entry; entry = entry->alias)
		if (entry->definition.definer == definer &&
		    strcmp(entry->definition.name, name) == 0)
			return entry;

	struct bound_definition *entry = add(first, address, name, definer);

	if (!entry) {
		run_count_loss(LOSS_DEFINITIONS, 1);
		return NULL;
	}
	entry->definition.hook = hook_of(name, definer);
	definition_describe(&entry->definition);
	return entry;
}

struct bound_definition *definitions_find_region(const char *name, struct object *user)
{
	uintptr_t address = text_hash(TEXT_HASH_SEED, name, strlen(name)) | REGION_ADDRESS_BIT;
	struct bound_definition *entry = definitions_at(address);

	if (!entry && (entry = add(NULL, address, name, user)))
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

struct object *definitions_definer(uintptr_t address)
{
	struct object *holder = objects_find_code(address);

	/* libc's time() and gettimeofday() are indirect functions that choose the vDSO's. */
	if (holder && object_holds_code(holder, (uintptr_t)system_functions.vdso_clock_gettime))
		return objects_libc();
	return holder;
}
