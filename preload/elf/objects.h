/* Our list of the loaded objects. Those that came with the program are first. */
#ifndef TSCPROF_ELF_OBJECTS_H
#define TSCPROF_ELF_OBJECTS_H

#include "elf/object.h"

/* Under LOCK_BINDING. A record must be whole, and never be freed. */
void objects_append(struct object *object);
void objects_remove(struct object *object);
void objects_put_back(struct object *object);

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

/*
 * The same, for a caller that will read the object. We learn of a dlclose only later, and by then
 * its memory may be gone, or hold generated code.
 */
struct object *objects_find_readable_code(uintptr_t address);

/* The loaded object among whose code or data this address lies, or NULL. It takes no lock. */
struct object *objects_find_image(uintptr_t address);

/* libc.so.6 and libtscprof.so. NULL if there was no memory to list them. */
struct object *objects_libc(void);
struct object *objects_own(void);

/* Whether it is one of the libraries that make up glibc. */
bool object_is_glibc(const struct object *object);

#endif
