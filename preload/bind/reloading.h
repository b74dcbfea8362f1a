/*
 * What becomes of our records when a library is unloaded. If the same file comes back, at whatever
 * address, they all serve again, so that no number of loads uses anything up. Callers hold
 * LOCK_BINDING.
 */
#ifndef TSCPROF_BIND_RELOADING_H
#define TSCPROF_BIND_RELOADING_H

#include "elf/object.h"

/* Whether `now`, which the loader calls `loaded_as`, is the file that the record describes. */
bool reloading_is_same_file(const struct object *object, const struct object *now,
			    const char *loaded_as);

/* Takes an unloaded object off the list, and forgets its addresses. */
void reloading_retire(struct object *object);

/* Lists the file's earlier record again, in the place of `now`. Returns NULL if it has none. */
struct object *reloading_revive(const struct object *now, const char *loaded_as);

#endif
