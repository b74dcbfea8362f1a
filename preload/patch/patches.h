/* Functions that are timed by a jump written over their entry. */
#ifndef TSCPROF_PATCH_PATCHES_H
#define TSCPROF_PATCH_PATCHES_H

#include "patch/candidates.h"

struct patches {
	/* These hold only while the patches are in place. */
	struct candidates candidates; /* whose names lie in `names` */
	struct patch_result result;
	struct attach_edit *listed; /* tscprof's copy of the edits, if it has one */
	bool knows_split;
	struct word_table split; /* the functions that were patched in two halves */

	/* These serve every load of the object. */
	struct patched_function *functions;
	char *names;
	size_t names_bytes;
};

/* Returns NULL unless the object is patched now. */
static inline struct patches *patches_of(const struct object *object)
{
	return object && object->patches && object->patches->result.edits ? object->patches : NULL;
}

/*
 * Patches what the patterns ask for in a fresh object. This and the next three need LOCK_BINDING.
 */
void patches_add(struct object *object);

/* Whether `now`, which lies in the object's place, still has the object's patches. */
bool patches_are_in(const struct object *object, const struct object *now);

/* For an object that has been unloaded, and for one that has come back, `distance` from there. */
void patches_withdraw(struct object *object);
void patches_restore(struct object *object, uintptr_t distance);

/* Whether a call to this name, which leads to this address, is counted there. Takes no lock. */
bool patches_cover(const struct object *definer, const char *name, uintptr_t address);

#endif
