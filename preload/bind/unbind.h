/* Gives an object's slots back what the loader put there. */
#ifndef TSCPROF_BIND_UNBIND_H
#define TSCPROF_BIND_UNBIND_H

#include "elf/object.h"

/*
 * Only where no function's address has become its stub's, as in a process that was attached to.
 * Callers hold LOCK_BINDING, inside a dl_iterate_phdr() callback. Returns false if a slot stays.
 */
bool unbind_slots(struct object *object);

#endif
