/* Functions that are timed by a jump written over their entry. */
#ifndef TSCPROF_PATCH_PATCHES_H
#define TSCPROF_PATCH_PATCHES_H

#include "patch/candidates.h"

struct patches {
	struct candidates candidates; /* with names of their own */
	struct patch_result result;
	bool knows_split;
	struct word_table split; /* the functions that were patched in two halves */
};

/* Patches what the patterns ask for in a fresh object. Under LOCK_BINDING. */
void patches_add(struct object *object);

/* Whether a call to this name, which leads to this address, is counted there. Takes no lock. */
bool patches_cover(const struct object *definer, const char *name, uintptr_t address);

#endif
