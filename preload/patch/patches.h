/* Functions that are timed by a jump written over their entry. */
#ifndef TSCPROF_PATCHES_H
#define TSCPROF_PATCHES_H

#include "elf/object.h"
#include "record/wrapper.h"

/* Patches what the patterns ask for in a fresh object. Under LOCK_BINDING. */
void patches_add(struct object *object);

/* Whether a call to this name, which leads to this address, is counted there. Takes no lock. */
bool patches_cover(const struct object *definer, const char *name, uintptr_t address);

/*
 * gcc splits `f` into a head, which it may inline, and `f.part.0`. Returns whether the definition
 * is such a part and `from` lies in a head that has counted the call already. Takes no lock.
 */
bool patches_continue(const struct definition *definition, uintptr_t from);

/*
 * A virtual machine finds its frames by the return addresses of the calls that its generated code
 * makes. Returns whether this may be such a call, which can be counted but not timed. Takes no
 * lock.
 */
bool patches_keep_return_address(const struct definition *definition, uintptr_t return_address);

#endif
