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

/*
 * For a detach, once the run is closed. The first waits for the first calls that are under way, and
 * if it returns true, the second gives an object its own trampoline back.
 */
bool lazy_drain(void);
bool lazy_restore(struct object *object);
void lazy_after_fork_in_child(void);

#endif
