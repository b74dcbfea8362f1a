/* Which patterns ask for code to be patched, and what must never be. Under LOCK_BINDING. */
#ifndef TSCPROF_CHOOSE_PATCH_POLICY_H
#define TSCPROF_CHOOSE_PATCH_POLICY_H

#include "elf/symbols.h"

/* Whether the object's symbols are worth reading, for a patch or for the run's findings. */
bool policy_needs_symbols(const struct object *object);

enum policy_wish {
	WISH_NONE,
	WISH_SLOTS, /* It is selected, but only as far as slots lead to it. */
	WISH_PATCH,
	WISH_PATCH_BY_NAME,
};

enum policy_wish policy_wish(const struct object *object, const char *name);

/* Why this function must not be patched whatever its code is like, or NULL. */
const char *policy_refusal(const struct object *object, const struct symbol *symbol);

#endif
