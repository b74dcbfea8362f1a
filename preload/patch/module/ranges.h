/* An object's code, cut at every place where a symbol or an unwind record begins. */
#ifndef TSCPROF_PATCH_REGIONS_H
#define TSCPROF_PATCH_REGIONS_H

#include "elf/object.h"
#include "patch/module/module.h"

struct region {
	uintptr_t start;
	const struct code_symbol *symbol; /* Either may be NULL. */
	const uint8_t *unwind_record;
	uint32_t unwind_offset; /* where that begins */
};

struct regions {
	const struct object *object;
	struct region *list; /* by address */
	size_t count;
	size_t mapped_bytes;
};

bool regions_init(struct regions *regions, const struct object *object,
		  const struct patch_request *request);
void regions_deinit(struct regions *regions);

/* The last that starts at or before the address, which must lie in the object's code. */
const struct region *regions_find(const struct regions *regions, uintptr_t address);

/* Where the next one starts, or the segment ends. */
uintptr_t region_limit(const struct regions *regions, const struct region *region);

/* Where its own code ends. From there to the limit lies padding, or code that nothing describes. */
uintptr_t region_end(const struct regions *regions, const struct region *region);

#endif
