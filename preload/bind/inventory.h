/* Brings our list of objects up to date with the loader's. */
#ifndef TSCPROF_BIND_INVENTORY_H
#define TSCPROF_BIND_INVENTORY_H

#include <link.h>
#include <stdbool.h>

/* The loader lists an object before it has relocated it, and until then we must keep off. */
struct relocated {
	bool all;
	uintptr_t through_address; /* its object, and so all that were loaded before */
};

/*
 * Under LOCK_BINDING, inside a dl_iterate_phdr() callback that was given `first`. Marks the objects
 * that need binding as fresh, and returns whether there are any.
 */
bool inventory_update(const struct dl_phdr_info *first, struct relocated relocated);

#endif
