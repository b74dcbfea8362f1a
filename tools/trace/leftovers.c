/* Carries on each open log's fold from its last commit, as the recorder would have. */
#include "trace/refold.h"
#include "trace/results_parts.h"
#include "trace/ring.h"

/* What one fold added. */
struct continuation {
	extent_array blocks;
	size_t adopted_paths;
};

struct leftovers {
	struct trace *trace;
	bool found_migrant;
};

/* The recorder's own rule. The first thread of a fork returns from calls that its parent made. */
static void on_stray_exit(struct fold *fold, uint32_t number)
{
	const struct refold *refold = fold->context;
	struct leftovers *leftovers = refold->owner;
	const struct catalog *catalog = refold->catalog;
	struct trace_site *site = catalog_site(catalog, number);

	if (catalog->thread_records < 2 || site->record.flags & SITE_MIGRATES ||
	    (catalog->process.forked_from && refold->thread->record.id == catalog->process.pid) ||
	    catalog_definition(catalog, site->definition)->record.flags & DEFINITION_RETURNS_TWICE)
		return;
	site->record.flags |= SITE_MIGRATES;
	leftovers->found_migrant = true;
}

static bool adopt_frames(struct fold *fold, const struct extent *frames, bool parked)
{
	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	struct cursor in = cursor_over(frames->data, frames->bytes);
	bool is_sound = true;

	for (const struct trace_frame *frame; (frame = cursor_take(&in, frame_bytes));)
		if (frame->pairing || !parked)
			is_sound &= fold_adopt_frame(fold, frame, parked);
	return is_sound;
}

static bool fold_segments(struct fold *fold, const struct snapshot *snapshot)
{
	const struct trace_fold_state *state = &snapshot->state;
	uint64_t previous = 0;

	ARRAY_EACH(each, &snapshot->segments) {
		const struct trace_segment *segment = *each;
		uint32_t first = segment->sequence == state->sequence ? state->slot : 0;
		uint32_t end = segment_used_slots(segment);

		/* Across a gap, exits would be paired with the wrong entries. */
		if (previous ? segment->sequence != previous + 1
			     : segment->sequence - state->sequence > 1)
			return false;
		if (first < end)
			fold_events(fold, segment->sequence, segment->events, first, end);
		previous = segment->sequence;
	}
	return true;
}

static bool resume(struct fold *fold, const struct open_log *log)
{
	ARRAY_EACH(path, &log->thread->paths)
		if (!fold_adopt_path(fold, *path))
			return false;

	bool is_sound = adopt_frames(fold, &log->snapshot.frames, false);

	is_sound &= adopt_frames(fold, &log->snapshot.parked, true);
	fold_adopt_state(fold, &log->snapshot.state);
	return fold_segments(fold, &log->snapshot) && is_sound;
}

static struct continuation continue_log(struct leftovers *leftovers, const struct open_log *log)
{
	struct thread_results *thread = log->thread;
	struct refold *refold =
		refold_create(leftovers->trace, thread->catalog, &thread->record, leftovers);
	struct trace_file store = trace_file_over_store(&refold->store);
	struct continuation added = { .adopted_paths = thread->paths.count };

	refold->host.on_stray_exit = on_stray_exit;
	if (!resume(&refold->fold, log))
		trace_inconsistent(leftovers->trace, "ring", log->snapshot.offset);
	fold_end_thread(&refold->fold);
	chain_read(&store, refold->log.results, &added.blocks);
	refold_destroy(refold);
	return added;
}

static void extend_thread(struct trace_thread *thread, const struct trace_thread *added)
{
	thread->overhead_ticks += added->overhead_ticks;
	if (added->last_ticks > thread->last_ticks)
		thread->last_ticks = added->last_ticks;
	if (!thread->loose_cutoff_ticks)
		thread->loose_cutoff_ticks = added->loose_cutoff_ticks;
}

static void add_continuation(struct trace *trace, struct thread_results *thread,
			     struct continuation *added)
{
	struct record_walk walk =
		record_walk_over(&trace->file, added->blocks.items, added->blocks.count);

	for (struct trace_record *record; (record = record_next(&walk));) {
		if (record->kind == RECORD_THREAD)
			extend_thread(&thread->record, (const struct trace_thread *)record);
		else if (record->kind == RECORD_PATH && added->adopted_paths)
			added->adopted_paths--;
		else if (!thread_results_add(thread, record))
			trace_inconsistent(trace, "ring", thread->offset);
	}
}

void leftovers_fold(struct trace *trace, const open_log_array *logs, struct results *results)
{
	AUTO_FREE struct continuation *added = memory_zeroed(logs->count, sizeof(*added));
	struct leftovers leftovers = { .trace = trace };

	for (size_t i = 0; i < logs->count; i++)
		added[i] = continue_log(&leftovers, &logs->items[i]);

	/* Logs that were folded before a site was seen to migrate may have paired its calls
	 * wrongly. */
	bool is_stale = leftovers.found_migrant;

	for (size_t i = 0; i < logs->count; i++) {
		if (is_stale) {
			extents_free(&added[i].blocks);
			added[i] = continue_log(&leftovers, &logs->items[i]);
		}
		add_continuation(trace, logs->items[i].thread, &added[i]);
		results_keep(results, &added[i].blocks);
	}
}
