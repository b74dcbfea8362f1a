/* Finds code in an object that a call can return through, so that it seems to come from there. */
#ifndef TSCPROF_ELF_RETURN_SITE_H
#define TSCPROF_ELF_RETURN_SITE_H

#include "elf/object.h"

/* Returns what arch_call_from() takes, or 0. */
uintptr_t return_site_find(const struct object *object);

#endif
