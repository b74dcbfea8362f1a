/* Our list of the loader's objects, in the order in which we met them. */
#ifndef TSCPROF_OBJECTS_H
#define TSCPROF_OBJECTS_H

#include "elf/object.h"
#include <link.h>

/* The executable. This and objects_find_code() take no lock. */
struct object *objects_first(void);

static inline struct object *objects_next(const struct object *object)
{
	return __atomic_load_n(&object->next, __ATOMIC_ACQUIRE);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared. */
#define objects_for_each(object) \
	for (struct object *object = objects_first(); object; object = objects_next(object))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The loaded object whose code holds this address, or NULL. */
struct object *objects_find_code(uintptr_t address);

/* libc.so.6 and libtscprof.so. NULL if there was no memory to list them. */
struct object *objects_libc(void);
struct object *objects_own(void);

/* The loader lists an object before it has relocated it, and until then we must keep off. */
struct relocated {
	bool all;
	uintptr_t through_address; /* its object, and so all that were loaded before */
};

/*
 * Under LOCK_BINDING, inside a dl_iterate_phdr() callback that was given `first`. Marks the objects
 * that need binding as fresh, and returns whether there are any.
 */
bool objects_update(const struct dl_phdr_info *first, struct relocated relocated);

#endif
