/* Copies of the segments that a log's ring holds. */
#ifndef TSCPROF_TOOLS_TRACE_RING_H
#define TSCPROF_TOOLS_TRACE_RING_H

#include "trace/trace.h"

/*
 * Copies the ring's segments whose sequence is at least `first_sequence`, oldest first, leaving
 * out any that a live writer took back meanwhile. Returns their number. The caller frees each.
 */
size_t ring_read(struct trace *trace, const struct trace_log *log, uint64_t first_sequence,
		 struct trace_segment *segments[TRACE_RING_SEGMENTS]);

/* The slots up to the last one in use. */
uint32_t segment_used_slots(const struct trace_segment *segment);

#endif
