/* Memory within a branch's reach of an object, from which a longer jump can be made. */
#ifndef TSCPROF_PATCH_MODULE_ISLANDS_H
#define TSCPROF_PATCH_MODULE_ISLANDS_H

#include "elf/object.h"

#define ISLAND_BYTES 32

struct islands {
	uintptr_t start;
	size_t bytes;
	size_t used_bytes;
};

bool islands_init(struct islands *islands, const struct object *object, size_t count,
		  size_t reach_bytes);

static inline void *islands_take(struct islands *islands)
{
	islands->used_bytes += ISLAND_BYTES;
	return (void *)(islands->start + islands->used_bytes - ISLAND_BYTES);
}

bool islands_seal(const struct islands *islands);

/* Whether a branch from anywhere in the object's code reaches the address. */
static inline bool is_within_reach(const struct object *object, uintptr_t address,
				   size_t reach_bytes)
{
	return address < object->code_start ? object->code_end - address < reach_bytes
					    : address - object->code_start < reach_bytes;
}

#endif
