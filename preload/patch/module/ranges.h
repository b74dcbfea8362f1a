/* An object's code, cut at every place where a symbol or an unwind record begins. */
#ifndef TSCPROF_PATCH_MODULE_RANGES_H
#define TSCPROF_PATCH_MODULE_RANGES_H

#include "elf/object.h"
#include "patch/module/module.h"

struct range {
	uintptr_t start;
	const struct code_symbol *symbol; /* Either may be NULL. */
	const uint8_t *unwind_record;
	uint32_t unwind_offset; /* where that begins */
};

struct ranges {
	const struct object *object;
	struct range *list; /* by address */
	size_t count;
	size_t mapped_bytes;
};

bool ranges_init(struct ranges *ranges, const struct object *object,
		 const struct patch_request *request);
void ranges_deinit(struct ranges *ranges);

/* The last that starts at or before the address, which must lie in the object's code. */
const struct range *ranges_find(const struct ranges *ranges, uintptr_t address);

/* Where the next one starts, or the segment ends. */
uintptr_t range_limit(const struct ranges *ranges, const struct range *range);

/* Where its own code ends. From there to the limit lies padding, or code that nothing describes. */
uintptr_t range_end(const struct ranges *ranges, const struct range *range);

#endif
