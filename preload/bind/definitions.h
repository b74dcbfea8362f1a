/* One record for each function that is wrapped, by address and name. Callers hold LOCK_BINDING. */
#ifndef TSCPROF_BIND_DEFINITIONS_H
#define TSCPROF_BIND_DEFINITIONS_H

#include "base/memory.h"
#include "elf/object.h"
#include "record/wrapper.h"

struct bound_definition {
	struct definition definition;
	struct wrapper *wrappers[ROLE_CALIBRATION];
	struct bound_definition *alias; /* the next with this address */
	struct bound_definition *next_of_definer;

	/* What pointers to it hold: its address or a stub. 0 until one has been seen. */
	uintptr_t pointer;
	uintptr_t symbol_value; /* Indirect functions can share an address without being aliases. */
	bool is_indirect;
	bool has_reported_pointers;
	uint32_t first_region_site;
};

/* Returns the first of the entries with this address, or NULL. */
struct bound_definition *definitions_at(uintptr_t address);

/* These add what they do not find, and return NULL, counting the loss, if there is no room. */
struct bound_definition *definitions_find(uintptr_t address, const char *name,
					  struct object *definer);
struct bound_definition *definitions_find_region(const char *name, struct object *user);
struct wrapper *definitions_wrapper(struct bound_definition *entry, enum wrapper_role role);

/* For an object that has been unloaded, and for one that has come back, `distance` from there. */
void definitions_withdraw(const struct object *definer);
void definitions_restore(const struct object *definer, uintptr_t distance);

/* The object that a user would say defines the code at this address, or NULL. */
struct object *definitions_definer(uintptr_t address);

#endif
