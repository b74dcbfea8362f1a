/*
 * A reference names one tenant of a process or thread record: the record's offset, with the low
 * bits of its serial above. Before version 3 all serials are 0, and a reference is just the offset.
 */
#ifndef TSCPROF_SHARED_FORMAT_REFERENCE_H
#define TSCPROF_SHARED_FORMAT_REFERENCE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

#define REFERENCE_OFFSET_BITS 40
#define SERIAL_STEP 2

static inline uint64_t reference_to(uint64_t offset, uint64_t serial)
{
	return serial << REFERENCE_OFFSET_BITS | offset;
}

static inline uint64_t reference_offset(uint64_t reference)
{
	return reference & ((1ULL << REFERENCE_OFFSET_BITS) - 1);
}

static inline bool serial_is_vacant(uint64_t serial)
{
	return serial & 1;
}

/* Whether the record, which has this serial now, still holds the tenant that was meant. */
static inline bool reference_holds(uint64_t reference, uint64_t serial)
{
	return !serial_is_vacant(serial) &&
	       reference_to(reference_offset(reference), serial) == reference;
}

#endif
