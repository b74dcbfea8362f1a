/*
 * Packs a segment's events for TSCPROF_KEEP=all, and unpacks them. Each packed segment stands
 * alone. spool.c gives the encoding.
 */
#ifndef TSCPROF_SHARED_FORMAT_SPOOL_H
#define TSCPROF_SHARED_FORMAT_SPOOL_H

#include "shared/format/trace_format.h"
#include <stdbool.h>
#include <stddef.h>

#define SPOOL_MAX_EVENT_BYTES 24
#define SPOOL_MAX_BYTES (TRACE_SEGMENT_EVENTS * SPOOL_MAX_EVENT_BYTES)

/*
 * Packs every slot, free ones too, so that slot numbers survive. `packed` has room for
 * SPOOL_MAX_BYTES, and bytes past the returned size are left zero if they were.
 */
size_t spool_pack(const struct trace_event *events, uint32_t count, uint8_t *packed);

/* Any bytes are safe. Returns false unless they hold `count` events. */
bool spool_unpack(const uint8_t *packed, size_t bytes, uint32_t count, struct trace_event *events);

#endif
