/* What the assembly probes know of the C structures. Their headers assert each offset. */
#ifndef TSCPROF_ARCH_LAYOUT_H
#define TSCPROF_ARCH_LAYOUT_H

#include "shared/format/trace_format.h"

#define EVENT_TICKS 8

#define MAX_WRAPPERS (1 << 17)
#define WRAPPER_ENTRY 0
#define WRAPPER_TARGET 8
#define WRAPPER_BYTES 32

#define SITE_TARGET 0
#define SITE_RETURN_ADDRESS 8
#define SITE_WRAPPER 16
#define SITE_TAG 20
#define SITE_ROUTE 24
#define SITE_LEAVES_IN_C 25
#define SITE_IS_SKIPPED 26
#define SITE_FIRST_CALLS_LEFT 27
#define SITE_BYTES 32

/* How a call from a site reaches its function. */
#define ROUTE_STUB 0
#define ROUTE_TAIL 1 /* The return address is already a stub's, which serves both calls. */
#define ROUTE_TAIL_SKIPPED 2
#define ROUTE_UNRECORDED 3

/* Under sampling, two more records follow a site's own. */
#define TWIN_SKIPPED 1
#define TWIN_FIRST_CALLS 2
#define TWIN_COUNT 3

#define SITE_INDEX_MASK 0
#define SITE_INDEX_ENTRIES 8
#define SITE_HASH_MULTIPLIER 0x61c88647
#define SITE_HASH_SHIFT 12

#define RECORDER_CURSOR 0
#define RECORDER_RANDOM 8
#define RECORDER_TIMED_UP_TO 12

/* A full-period linear congruential generator modulo 2^32, of which only the high bits matter. */
#define SAMPLE_MULTIPLIER 747796405
#define SAMPLE_INCREMENT 1442695041

#ifndef __ASSEMBLER__
#include <stddef.h>
#define LAYOUT_ASSERT(type, field, offset) \
	_Static_assert(offsetof(struct type, field) == (offset), #offset)
#endif

#endif
