/*
 * What a pointer to a function should hold. Programs compare such pointers, so a function has one
 * address everywhere: its stub's if we can reach every source of it, and otherwise its own.
 * Callers hold LOCK_BINDING, inside a dl_iterate_phdr() callback.
 */
#ifndef TSCPROF_BIND_POINTERS_H
#define TSCPROF_BIND_POINTERS_H

#include "elf/object.h"

/* `address` is the loader's answer for the name. `got_slot` holds it, or is 0 for data or dlsym. */
uintptr_t pointers_wrap(struct object *user, const char *name, uintptr_t address,
			uintptr_t got_slot);

/* The stub that has replaced this address under any name, or the address. `name` may be NULL. */
uintptr_t pointers_replacement(uintptr_t address, const char *name);

/* These two take no lock. */
bool pointers_any_moved(void);
bool pointers_may_have_moved(const char *name);

#endif
