/*
 * Maps and relocates a library of our own without the loader. dlopen would call the program's
 * malloc, disturb its dlerror() and environment, and show the library in its lists and scopes.
 * Such a library can have no constructors or thread-local data, and is never unloaded.
 */
#ifndef TSCPROF_PATCH_PRIVATE_LIBRARY_H
#define TSCPROF_PATCH_PRIVATE_LIBRARY_H

#include "elf/object.h"

/* Closes the descriptor, which may be negative. */
bool private_library_map(struct object *library, int fd);

/*
 * Its imports come from itself, from our own string functions, or from `provider`, which may be
 * NULL. Returns false if one that is not weak is found nowhere.
 */
bool private_library_link(struct object *library, const struct object *provider);

/* The text of its first dynamic entry with this tag, or NULL. */
const char *private_library_text(const struct object *library, int64_t tag);

#endif
