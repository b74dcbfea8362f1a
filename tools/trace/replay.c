#include "trace/replay.h"
#include "shared/format/event.h"
#include "shared/format/reference.h"
#include "shared/format/spool.h"
#include "trace/header.h"
#include "trace/lists.h"
#include "trace/ring.h"
#include "trace/snapshot.h"

struct replay {
	struct trace *trace;
	const struct replay_visitor *visitor;
	uint64_t sequence;	   /* of the last segment */
	uint64_t thread_reference; /* of the stretch, even if that is being passed over */
	struct trace_thread thread;
	struct refold *refold; /* NULL between stretches */
	struct trace_event unpacked[TRACE_SEGMENT_EVENTS];
};

static void on_call(struct fold *fold, const struct fold_call *call)
{
	const struct replay *replay = ((struct refold *)fold->context)->owner;

	if (!*replay->visitor->stop)
		replay->visitor->call(replay->visitor->context, fold, call);
}

static void end_stretch(struct replay *replay)
{
	replay->thread_reference = 0;
	if (!replay->refold)
		return;
	fold_end_thread(&replay->refold->fold);
	refold_destroy(TAKE(replay->refold));
}

/* Fails for a thread that has been merged into a summary. */
static bool read_thread(const struct trace_file *file, uint64_t reference,
			struct trace_thread *thread)
{
	if (trace_file_read_some(file, reference_offset(reference), thread, sizeof(*thread)) <
		    TRACE_LEAST_THREAD_BYTES ||
	    thread->record.kind != RECORD_THREAD)
		return false;
	*thread = record_as_thread(&thread->record);
	return reference_holds(reference, thread->tenancy.serial);
}

static void switch_thread(struct replay *replay, uint64_t reference)
{
	struct trace_thread *thread = &replay->thread;

	if (reference == replay->thread_reference)
		return;
	end_stretch(replay);
	replay->thread_reference = reference;
	if (!reference || !read_thread(&replay->trace->file, reference, thread))
		return;

	const struct catalog *catalog = trace_catalog_at(replay->trace, thread->process);

	if (!catalog)
		return;
	replay->visitor->begin(replay->visitor->context, catalog, thread);
	replay->refold = refold_create(replay->trace, catalog, thread, replay);
	replay->refold->host.on_call = on_call;
	replay->refold->host.only_reports = true;
}

static void fold_slots(struct replay *replay, const struct trace_event *events, uint32_t first,
		       uint32_t end)
{
	if (replay->refold)
		fold_events(&replay->refold->fold, replay->sequence, events, first, end);
}

static void replay_segment(struct replay *replay, uint64_t sequence, uint64_t thread,
			   const struct trace_event *events, uint32_t count)
{
	uint32_t first = 0;

	if (sequence <= replay->sequence)
		return;
	/* Across a gap, exits would be paired with the wrong entries. */
	if (sequence != replay->sequence + 1)
		end_stretch(replay);
	replay->sequence = sequence;
	switch_thread(replay, thread);
	for (uint32_t i = 0; i < count; i++) {
		if (!event_is_note(events[i], NOTE_THREAD))
			continue;
		fold_slots(replay, events, first, i);
		switch_thread(replay, event_note_value(events[i]));
		first = i + 1;
	}
	fold_slots(replay, events, first, count);
}

static void replay_spool_block(struct replay *replay, const struct extent *block)
{
	struct trace_file *file = &replay->trace->file;
	struct record_walk walk = record_walk_over(file, block, 1);

	for (const struct trace_record *record; (record = record_next(&walk));) {
		const struct trace_spool *spool = (const struct trace_spool *)record;

		if (record->kind != RECORD_SPOOL)
			continue;
		if (record->id <= TRACE_SEGMENT_EVENTS &&
		    spool_unpack(spool->packed, record_bytes(record) - sizeof(*spool), record->id,
				 replay->unpacked))
			replay_segment(replay, spool->sequence, spool->thread, replay->unpacked,
				       record->id);
		else
			trace_file_damaged(file, "spool", walk.offset);
	}
}

static void replay_log(struct replay *replay, const struct trace_log *log)
{
	struct trace_file *file = &replay->trace->file;
	struct trace_segment *ring[TRACE_RING_SEGMENTS];
	/* The ring is read first: what a live writer takes from it meanwhile is in the spool. */
	size_t count = ring_read(replay->trace, log, 0, ring);
	uint64_t next = log->spool;

	replay->sequence = 0;
	for (struct extent block; !*replay->visitor->stop && block_read(file, &next, &block);) {
		replay_spool_block(replay, &block);
		progress_advance(replay->visitor->progress, block.bytes);
		free(block.data);
	}
	for (size_t i = 0; i < count; i++) {
		if (!*replay->visitor->stop)
			replay_segment(replay, ring[i]->sequence, ring[i]->thread, ring[i]->events,
				       segment_used_slots(ring[i]));
		progress_advance(replay->visitor->progress, sizeof(*ring[i]));
		free(ring[i]);
	}
	end_stretch(replay);
}

static void replay_part(struct trace *trace, const struct replay_visitor *visitor)
{
	AUTO_FREE struct replay *replay = memory_zeroed(1, sizeof(*replay));
	AUTO_ARRAY offset_array newest_first = { 0 };
	AUTO_ARRAY offset_array threads = { 0 };
	struct trace_log log;

	replay->trace = trace;
	replay->visitor = visitor;
	trace_file_rewind(&trace->file);
	lists_find(trace, &newest_first, &threads);
	while (newest_first.count && !*visitor->stop)
		if (trace_file_read_part(&trace->file, "log",
					 newest_first.items[--newest_first.count], &log,
					 snapshot_log_bytes(trace)))
			replay_log(replay, &log);
}

void replay_calls(struct trace *trace, const struct replay_visitor *visitor)
{
	for (size_t i = 0; i < trace_part_count(trace); i++)
		replay_part(trace_part(trace, i), visitor);
}
