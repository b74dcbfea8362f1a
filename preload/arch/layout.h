/* What the assembly probes know of the C structures. Their headers assert each offset. */
#ifndef TSCPROF_ARCH_LAYOUT_H
#define TSCPROF_ARCH_LAYOUT_H

#include "shared/format/trace_format.h"

#define EVENT_TICKS 8

#define MAX_WRAPPERS (1 << 17)
#define WRAPPER_COUNTDOWN 0
#define WRAPPER_TARGET 8
#define WRAPPER_ENTRY 16
#define WRAPPER_BYTES 40

/* In place of a paused flag: every call goes to C, with no look at thread-local storage. */
#define PAUSED_FLAG_WARY 0xffffffff

#define COUNTDOWN_WATCHED_STACK 8

/* What a skipped call runs, with the jumps of a patch, and what a trial adds to that. */
#define SKIP_INSTRUCTIONS 18
#define TRIAL_INSTRUCTIONS 39

#define SITE_TARGET 0
#define SITE_RETURN_ADDRESS 8
#define SITE_WRAPPER 16
#define SITE_TAG 20
#define SITE_ROUTE 24
#define SITE_LEAVES_IN_C 25
#define SITE_USUAL_TICKS 28
#define SITE_BYTES 32
#define SITE_ORIGIN_BYTES 32

#define TABLES_BYTES \
	(TRACE_MAX_SITES * (SITE_ORIGIN_BYTES + SITE_BYTES) + MAX_WRAPPERS * WRAPPER_BYTES)

/* How a call from a site reaches its function. */
#define ROUTE_STUB 0
#define ROUTE_TAIL 1 /* The return address is already a stub's, which serves both calls. */
#define ROUTE_UNRECORDED 2

/* Where the general probe goes next. */
#define GO_STRAIGHT 0
#define GO_TO_SITE_STUB 1 /* The caller's return address is dropped first. */
#define GO_BACK_TO_PROBE 2

#define SITE_INDEX_MASK 0
#define SITE_INDEX_ENTRIES 8
#define SITE_HASH_MULTIPLIER 0x61c88647
#define SITE_HASH_SHIFT 12

#define RECORDER_COUNTDOWN_SHIFT 0
#define RECORDER_CURSOR 8
#define RECORDER_ENTRY_MASK 16
#define RECORDER_ENTRY_SHIFT 24
#define RECORDER_ENTRIES 64

#ifndef __ASSEMBLER__
#include <stddef.h>
#define LAYOUT_ASSERT(type, field, offset) \
	_Static_assert(offsetof(struct type, field) == (offset), #offset)
#endif

#endif
