/* An object's code, cut at every place where a symbol or an unwind record begins. */
#ifndef TSCPROF_PATCH_MODULE_RANGES_H
#define TSCPROF_PATCH_MODULE_RANGES_H

#include "elf/object.h"
#include "patch/module/module.h"

#define COLD_SUFFIX ".cold"

struct range {
	uintptr_t start;
	const struct code_symbol *symbol; /* Either may be NULL. */
	const uint8_t *unwind_record;
	uint32_t unwind_offset; /* where that begins */
	uint32_t own_bytes;
	uint32_t room_bytes;
};

struct ranges {
	const struct object *object;
	struct range *list; /* by address */
	size_t count;
	size_t mapped_bytes;
	uint32_t *by_block; /* for each block of the code, the number of the range in which it
			       begins */
};

bool ranges_init(struct ranges *ranges, const struct object *object,
		 const struct patch_request *request);
void ranges_deinit(struct ranges *ranges);

/* The last that starts at or before the address, which must lie in the object's code. */
const struct range *ranges_find(const struct ranges *ranges, uintptr_t address);

/* Whether it holds the rare paths of some function. */
bool range_is_cold(const struct range *range);

/* Where the next one starts, or the segment ends. */
static inline uintptr_t range_limit(const struct range *range)
{
	return range->start + range->room_bytes;
}

/* Where its own code ends. From there to the limit lies padding, or code that nothing describes. */
static inline uintptr_t range_end(const struct range *range)
{
	return range->start + range->own_bytes;
}

#endif
