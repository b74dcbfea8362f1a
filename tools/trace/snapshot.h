/* A copy of one log as its last commit left it, with the events that came after. */
#ifndef TSCPROF_TOOLS_TRACE_SNAPSHOT_H
#define TSCPROF_TOOLS_TRACE_SNAPSHOT_H

#include "trace/trace.h"

struct snapshot {
	uint64_t offset;
	struct trace_fold_state state;
	extent_array results; /* of its thread; before version 3, of all that it has had */
	/* The rest is empty if the log's last thread has been ended. */
	struct extent frames;
	struct extent parked;
	struct extent countdowns;
	ARRAY(struct trace_segment *) segments; /* not yet wholly folded, oldest first */
};

/* Returns false if there is no log at that offset. Deinit the snapshot either way. */
bool snapshot_take(struct trace *trace, uint64_t log_offset, struct snapshot *snapshot);
void snapshot_deinit(struct snapshot *snapshot);

/* As much of struct trace_log as this trace's version has. */
size_t snapshot_log_bytes(const struct trace *trace);

#endif
