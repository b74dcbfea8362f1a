/*
 * Lazy slots. An object's calls to the loader's resolver come to us; we ask the loader, so that
 * versions, scopes and indirect functions stay exact, and only then is the first call stamped.
 */
#ifndef TSCPROF_BIND_LAZY_H
#define TSCPROF_BIND_LAZY_H

#include "elf/object.h"

bool lazy_is_in_use(const struct object *object);

/* Under LOCK_BINDING. Returns false if the object's lazy slots will go unwrapped. */
bool lazy_intercept(struct object *object);

/* Called by arch_lazy_trampoline. Binds one slot, and returns where its call goes. */
uintptr_t lazy_bind(void *link_map, size_t index);

#endif
