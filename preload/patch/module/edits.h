/* Changes to an object's code. */
#ifndef TSCPROF_PATCH_MODULE_EDITS_H
#define TSCPROF_PATCH_MODULE_EDITS_H

#include "elf/object.h"
#include <string.h>

#define MAX_EDIT_BYTES 7

struct edit {
	uintptr_t address;
	uint8_t bytes;
	uint8_t code[MAX_EDIT_BYTES];
	/* These are for a change to running code, as in struct attach_edit. */
	uint8_t original[MAX_EDIT_BYTES];
	uint8_t moved_bytes;
	uintptr_t body;
};

struct edits {
	size_t count;
	size_t capacity;
	struct edit list[];
};

struct edits *edits_create(size_t capacity);
void edits_destroy(struct edits *edits);
void edits_add(struct edits *edits, uintptr_t address, const void *code, size_t bytes);

static inline struct edit *edits_last(struct edits *edits)
{
	return &edits->list[edits->count - 1];
}

static inline bool edits_are_applied(const struct edits *edits, const struct object *object)
{
	const struct edit *first = edits->list;

	return object_code_around(object, first->address).end >= first->address + first->bytes &&
	       memcmp((const void *)first->address, first->code, first->bytes) == 0;
}

/* All or none, as code_draft.h describes. `file` is the object's own, or negative. */
bool edits_apply(const struct edits *edits, const struct object *object, int file);

#endif
