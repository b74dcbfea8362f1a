#include "bind/definitions.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "entry/hooks.h"
#include "run/run.h"
#include "shared/select/value_spec.h"
#include "shared/text/text.h"

/* No code lives at such an address, so a region's name can stand in for one. */
#define REGION_ADDRESS_BIT (1ULL << 63)

static struct callee_entry *entries;

struct callee_entry *callees_at(uintptr_t address)
{
	struct callee_entry *entry;

	HASH_FIND(hh, entries, &address, sizeof(address), entry);
	return entry;
}

static bool returns_twice(const char *name)
{
	static const char *const names[] = { "setjmp", "sigsetjmp", "vfork", "getcontext" };

	while (*name == '_')
		name++;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (*name == *names[i] && strcmp(name, names[i]) == 0)
			return true;
	return false;
}

void callee_describe(struct callee *callee)
{
	callee->flags |= returns_twice(callee->name) ? DEFINITION_RETURNS_TWICE : 0;
	if (run.args[0])
		callee->value_source = value_spec_source(
			run.args, callee->name, callee->definer ? callee->definer->path : NULL);
}

static struct callee_entry *add(struct callee_entry *first, uintptr_t address, const char *name,
				struct object *definer)
{
	struct callee_entry *entry = memory_keep(sizeof(*entry));

	/* Unless the program is just starting, the name's object may be unloaded. */
	if (!entry || (!run.is_starting && !(name = memory_keep_string(name))))
		return NULL;
	entry->callee = (struct callee){ .name = name, .address = address, .definer = definer };
	if (first) {
		entry->alias = first->alias;
		return first->alias = entry;
	}
	HASH_ADD(hh, entries, callee.address, sizeof(address), entry);
	return entry->hh.tbl ? entry : NULL;
}

struct callee_entry *callees_find(uintptr_t address, const char *name, struct object *definer)
{
	struct callee_entry *first = callees_at(address);

	for (struct callee_entry *entry = first; entry; entry = entry->alias)
		if (entry->callee.definer == definer && strcmp(entry->callee.name, name) == 0)
			return entry;

	struct callee_entry *entry = add(first, address, name, definer);

	if (!entry) {
		run_count_loss(LOSS_DEFINITIONS, 1);
		return NULL;
	}
	entry->callee.hook = hook_find(name);
	callee_describe(&entry->callee);
	return entry;
}

struct callee_entry *callees_find_region(const char *name, struct object *user)
{
	uintptr_t address = text_hash(TEXT_HASH_SEED, name, strlen(name)) | REGION_ADDRESS_BIT;
	struct callee_entry *entry = callees_at(address);

	if (!entry && (entry = add(NULL, address, name, user)))
		entry->callee.flags = DEFINITION_REGION;
	return entry;
}

struct function *callees_function(struct callee_entry *entry, enum function_role role)
{
	struct callee *callee = &entry->callee;

	if (!entry->functions[role] &&
	    !(entry->functions[role] = function_add(callee, role, hook_target(callee))))
		run_count_loss(LOSS_DEFINITIONS, 1);
	return entry->functions[role];
}

struct object *callees_definer(uintptr_t address)
{
	struct object *holder = objects_find_code(address);

	/* libc's time() and gettimeofday() are indirect functions that choose the vDSO's. */
	if (holder && object_holds_code(holder, (uintptr_t)system_functions.vdso_clock_gettime))
		return objects_libc();
	return holder;
}
