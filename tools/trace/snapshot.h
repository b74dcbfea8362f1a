/* A copy of one log as its last commit left it, with the events that came after. */
#ifndef TSCPROF_TRACE_SNAPSHOT_H
#define TSCPROF_TRACE_SNAPSHOT_H

#include "trace/trace.h"

struct snapshot {
	uint64_t offset;
	uint64_t previous_log;
	struct trace_fold_state state;
	extent_array results;
	/* The rest is empty if the log's last thread has been ended. */
	struct extent frames;
	struct extent parked;
	ARRAY(struct trace_segment *) segments; /* not yet wholly folded, oldest first */
};

/* Returns false if there is no log at that offset. Deinit the snapshot either way. */
bool snapshot_take(struct trace *trace, uint64_t log_offset, struct snapshot *snapshot);
void snapshot_deinit(struct snapshot *snapshot);

/* Frees all but the results. */
void snapshot_drop_leftovers(struct snapshot *snapshot);

/*
 * Copies the ring's segments whose sequence is at least `first_sequence`, oldest first, leaving
 * out any that a live writer took back meanwhile. Returns their number. The caller frees each.
 */
size_t ring_read(struct trace_file *file, const struct trace_log *log, uint64_t first_sequence,
		 struct trace_segment *segments[TRACE_RING_SEGMENTS]);

#endif
