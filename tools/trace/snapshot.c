#include "trace/snapshot.h"
#include "shared/fold/fold.h"
#include "trace/ring.h"

/* A busy thread commits faster than its results can be read, so more tries would not help. */
#define LIVE_ATTEMPTS 4
_Static_assert(LIVE_ATTEMPTS <= TRACE_FILE_ATTEMPTS, "each attempt needs claims of its own");

size_t snapshot_log_bytes(const struct trace *trace)
{
	return trace->header.version == 1 ? offsetof(struct trace_log, countdowns)
					  : sizeof(struct trace_log);
}

static struct extent read_array(struct trace *trace, uint64_t offset, uint64_t count,
				uint32_t limit, size_t item_bytes, const char *what)
{
	uint64_t bytes = count * item_bytes;
	uint64_t held = bytes;
	struct extent array = { .offset = offset };

	if (!count)
		return array;
	if (count <= limit && trace_file_claim(&trace->file, offset, &held)) {
		array.data = memory_resize(NULL, held, 1);
		array.bytes = trace_file_read_some(&trace->file, offset, array.data, held);
	}
	if (array.bytes != bytes)
		trace_file_damaged(&trace->file, what, offset);
	return array;
}

static struct extent read_frames(struct trace *trace, uint64_t offset, uint32_t count,
				 uint32_t limit)
{
	return read_array(trace, offset, count, limit,
			  fold_frame_bytes(trace->header.reading_count), "stack of open calls");
}

static void read_leftovers(struct trace *trace, const struct trace_log *log,
			   struct snapshot *snapshot)
{
	const struct trace_fold_state *state = &snapshot->state;
	struct trace_segment *segments[TRACE_RING_SEGMENTS];
	size_t count = ring_read(trace, log, state->sequence, segments);

	for (size_t i = 0; i < count; i++)
		ARRAY_ADD(&snapshot->segments, segments[i]);
	snapshot->frames = read_frames(trace, state->frames, state->depth, TRACE_MAX_DEPTH);
	snapshot->parked =
		read_frames(trace, state->parked, state->parked_count ? state->parked_capacity : 0,
			    TRACE_MAX_PARKED);
	snapshot->countdowns =
		read_array(trace, log->countdowns, log->countdown_count, TRACE_COUNTDOWNS,
			   sizeof(struct trace_countdown), "table of countdowns");
}

static void undo_in(const struct extent *extent, const struct trace_undo *undo)
{
	undo_in_copy(undo, extent->offset, extent->data, extent->bytes);
}

static void roll_back(struct trace *trace, const struct trace_log *log, struct snapshot *snapshot)
{
	uint32_t count = log->states[log->commits % 2].undo_count;

	if (count > TRACE_UNDO_ENTRIES) {
		trace_file_damaged(&trace->file, "journal", snapshot->offset);
		return;
	}
	while (count--) {
		ARRAY_EACH(block, &snapshot->results)
			undo_in(block, &log->undo[count]);
		undo_in(&snapshot->frames, &log->undo[count]);
		undo_in(&snapshot->parked, &log->undo[count]);
		undo_in(&snapshot->countdowns, &log->undo[count]);
	}
}

static void drop_segments(struct snapshot *snapshot)
{
	ARRAY_EACH(segment, &snapshot->segments)
		free(*segment);
	ARRAY_FREE(&snapshot->segments);
}

/*
 * Returns whether no commit came in between. The results are read before the state, so that
 * otherwise the copy lacks a few recent calls, but never holds one twice.
 */
static bool try_to_take(struct trace *trace, struct trace_log *log, struct snapshot *snapshot)
{
	struct trace_file *file = &trace->file;
	uint64_t first_commits = log->commits;

	if (log->results)
		chain_read(file, log->results, &snapshot->results);
	else if (log->states[first_commits % 2].thread)
		thread_read(file, log->states[first_commits % 2].thread, &snapshot->results);
	if (trace->is_live)
		trace_file_read(file, snapshot->offset, log, snapshot_log_bytes(trace));
	snapshot->state = log->states[log->commits % 2];
	if (snapshot->state.thread)
		read_leftovers(trace, log, snapshot);

	/* The journal comes last: it must cover every change that the copies above have seen. */
	struct trace_log later;
	bool is_steady =
		!trace->is_live ||
		(trace_file_read(file, snapshot->offset, &later, snapshot_log_bytes(trace)) &&
		 trace_file_word(file, snapshot->offset + offsetof(struct trace_log, commits)) ==
			 first_commits);

	roll_back(trace, trace->is_live && is_steady ? &later : log, snapshot);
	if (!is_steady)
		drop_segments(snapshot); /* The frames may be newer than they, and mispair. */
	return is_steady;
}

bool snapshot_take(struct trace *trace, uint64_t log_offset, struct snapshot *snapshot)
{
	struct trace_file *file = &trace->file;
	struct trace_log log = { 0 };

	*snapshot = (struct snapshot){ .offset = log_offset };
	if (!trace_file_read_part(file, "log", log_offset, &log, snapshot_log_bytes(trace)))
		return false;

	const uint64_t claimed_bytes = file->claimed_bytes;
	const struct trace_damage damage = file->damage;

	while (!try_to_take(trace, &log, snapshot) && ++file->attempt < LIVE_ATTEMPTS) {
		snapshot_deinit(snapshot);
		file->claimed_bytes = claimed_bytes;
		file->damage = damage;
		trace_file_read(file, log_offset, &log, snapshot_log_bytes(trace));
	}
	file->attempt = 0;
	return true;
}

void snapshot_deinit(struct snapshot *snapshot)
{
	drop_segments(snapshot);
	free(snapshot->frames.data);
	free(snapshot->parked.data);
	free(snapshot->countdowns.data);
	snapshot->frames = snapshot->parked = snapshot->countdowns = (struct extent){ 0 };
	extents_free(&snapshot->results);
}
