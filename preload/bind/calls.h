/* What a slot that is only ever called through should hold. Callers hold LOCK_BINDING. */
#ifndef TSCPROF_BIND_CALLS_H
#define TSCPROF_BIND_CALLS_H

#include "elf/object.h"

/* `target` is the loader's answer for the name. Returns a stub, or `target`. */
uintptr_t calls_wrap(const struct object *user, const char *name, uintptr_t target);

#endif
