#include "trace/results.h"
#include "shared/fold/history.h"
#include "shared/fold/long_calls.h"
#include "shared/fold/tuples.h"
#include "shared/format/reference.h"
#include "shared/format/summary.h"
#include "shared/format/time_grid.h"
#include "shared/format/tuple.h"
#include "trace/header.h"
#include "trace/lists.h"
#include "trace/refold.h"
#include "trace/ring.h"

/* A log whose last thread was never ended. */
struct open_log {
	struct snapshot snapshot;
	struct thread_results *thread;
};

typedef ARRAY(struct open_log) open_log_array;

bool results_have_site(const struct thread_results *thread, uint32_t number)
{
	const struct trace_site *site = catalog_site(thread->catalog, number);

	return site && catalog_definition(thread->catalog, site->definition);
}

static bool has_key(const struct thread_results *thread, uint64_t key)
{
	return cell_key_path(key) <= thread->paths.count &&
	       results_have_site(thread, cell_key_site(key));
}

static bool is_without_value(const struct thread_results *thread, uint32_t path)
{
	return path <= thread->paths.count && results_without_value(thread, path) == path;
}

/* Nothing but what groups its cells lies below a cut path. The parent must exist. */
static bool has_its_place(const struct thread_results *thread, const struct trace_path *path)
{
	unsigned kind = path->record.flags;
	unsigned parent_kind = results_path_kind(thread, path->record.id);

	if (kind == PATH_CUT)
		return !path->record.id;
	if (kind == PATH_CUT_AGAIN)
		return parent_kind == PATH_CUT;
	if (kind == PATH_STACK)
		return parent_kind != PATH_STACK;
	return path_is_value(kind) || (kind < PATH_KINDS && parent_kind < PATH_CUT);
}

static bool add_path(struct thread_results *thread, const struct trace_path *path)
{
	/* Paths are known by their position, so an unsound one still takes up its number. */
	static const struct trace_path placeholder = { .record.flags = PATH_VALUE_RANGE };
	bool is_sound = is_without_value(thread, path->record.id) && has_its_place(thread, path) &&
			(path_is_value(path->record.flags) || path->record.flags == PATH_STACK ||
			 catalog_definition(thread->catalog, path->subject));

	if (thread->paths.count == TRACE_MAX_PATHS)
		return false;
	ARRAY_ADD(&thread->paths, is_sound ? path : &placeholder);
	return is_sound;
}

/* Durations must lie in their bucket's range, and so must their mean. */
static bool has_possible_durations(const struct trace_cell *cell)
{
	if (!cell_holds_durations(cell->key))
		return true;

	uint64_t mean = cell->sum / cell->count;

	return cell->min <= mean && mean <= cell->max &&
	       (cell->key & BUCKET_IS_WIDE
			? cell_wide_bucket(cell->min) == cell_wide_bucket(cell->max)
			: cell_bucket(cell->min) == cell_bucket(cell->max));
}

static bool add_cell(struct thread_results *thread, struct trace_cell *cell)
{
	if (!cell->count)
		return true;
	if (!has_key(thread, cell->key))
		return false;
	if (!has_possible_durations(cell)) {
		if (!thread->may_change)
			return false;
		/* It was copied between the writer's two additions. */
		cell->sum = cell->count * cell->min;
	}
	ARRAY_ADD(&thread->cells, cell);
	return true;
}

static bool add_history(struct thread_results *thread, struct trace_history *history)
{
	if (!history->record.id)
		return true;
	if (history->record.id > record_bytes(&history->record) - sizeof(*history) ||
	    !results_have_site(thread, cell_key_site(history->key)))
		return false;
	ARRAY_ADD(&thread->histories, history);
	return true;
}

static bool add_slow_call(struct thread_results *thread, const struct trace_slow *slow)
{
	if (!slow->key)
		return true;
	/* A record is reused for slower calls, so its path may come later in the stream. */
	if (!results_have_site(thread, cell_key_site(slow->key)))
		return false;
	ARRAY_ADD(&thread->slow_calls, slow);
	return true;
}

static bool add_long_call(struct thread_results *thread, const struct trace_record *record)
{
	const struct trace_inner *inner = (const struct trace_inner *)(record + 1);

	if (record_bytes(record) < sizeof(*record) + fold_inner_bytes(thread->reading_count))
		return false;
	if (inner->start_ticks)
		ARRAY_ADD(&thread->long_calls, inner);
	return true;
}

static bool add_inside(struct thread_results *thread, const struct trace_inside *inside)
{
	uint64_t bytes = sizeof(*inside) +
			 inside->inner_count * fold_inner_bytes(thread->reading_count) +
			 inside->event_count * sizeof(struct trace_event);

	if (!inside->start_ticks)
		return true;
	/* A live writer may have been reusing the record while it was copied. */
	if (!inside->inner_count || bytes > record_bytes(&inside->record) ||
	    !results_have_site(thread, ((const struct trace_inner *)inside->data)->site))
		return thread->catalog->is_running;
	ARRAY_ADD(&thread->insides, inside);
	return true;
}

static bool add_loose_event(struct thread_results *thread, struct trace_loose *loose)
{
	if (!loose->pairing)
		return true;
	if (!is_without_value(thread, loose->record.id) ||
	    !results_have_site(thread, loose->site) || loose->record.flags > LOOSE_EXIT ||
	    sizeof(*loose) + loose->value_count * sizeof(*loose->values) >
		    record_bytes(&loose->record))
		return false;
	ARRAY_ADD(&thread->loose_events, loose);
	return true;
}

static bool add_tuple(struct thread_results *thread, const struct trace_tuple *tuple)
{
	uint32_t count = tuple->record.id;

	if (!tuple->key || results_tuple(thread, tuple->key))
		return true;
	/* A live writer may have been reusing the record while it was copied. */
	if (count > TUPLE_MAX_WORDS ||
	    sizeof(*tuple) + count * sizeof(*tuple->words) > record_bytes(&tuple->record) ||
	    tuple_key(tuple->words, count) != tuple->key)
		return thread->may_change;
	ARRAY_ADD(&thread->tuples, tuple);
	map_set_pointer(&thread->tuples_by_key, tuple->key, tuple);
	return true;
}

/* Returns false, and leaves the record out, if it names something that the thread lacks. */
static bool thread_results_add(struct thread_results *thread, struct trace_record *record)
{
	switch (record->kind) {
	case RECORD_PATH:
		return add_path(thread, (const struct trace_path *)record);
	case RECORD_CELL:
		return add_cell(thread, (struct trace_cell *)record);
	case RECORD_HISTORY:
		return add_history(thread, (struct trace_history *)record);
	case RECORD_SLOW:
		return add_slow_call(thread, (const struct trace_slow *)record);
	case RECORD_LONG_CALL:
		return add_long_call(thread, record);
	case RECORD_INSIDE:
		return add_inside(thread, (const struct trace_inside *)record);
	case RECORD_TUPLE:
		return add_tuple(thread, (const struct trace_tuple *)record);
	case RECORD_LOOSE:
		return add_loose_event(thread, (struct trace_loose *)record);
	default:
		return true;
	}
}

/* Version 1 recorded neither of these facts. */
static void infer_origin(struct trace_thread *thread, struct trace_process *process)
{
	process->thread_count++;
	if (process->forked_from && thread->record.id == process->pid)
		thread->record.flags |= THREAD_BEGAN_INSIDE_CALLS;
}

static struct thread_results *begin_thread(struct trace *trace, struct trace_thread record,
					   uint64_t offset, struct results *results)
{
	struct catalog *catalog = trace_catalog_at(trace, record.process);

	if (!catalog)
		return NULL;
	if (trace->header.version == 1)
		infer_origin(&record, &catalog->process);

	struct thread_results *thread = memory_zeroed(1, sizeof(*thread));

	*thread = (struct thread_results){ .reading_count = trace->header.reading_count,
					   .offset = offset,
					   .record = record,
					   .catalog = catalog,
					   .may_change = trace->is_live };
	return *ARRAY_ADD(&results->threads, thread);
}

/* Returns the last thread in these blocks, or NULL. */
static struct thread_results *read_threads(struct trace *trace, const extent_array *blocks,
					   struct results *results)
{
	struct record_walk walk = record_walk_over(&trace->file, blocks->items, blocks->count);
	struct thread_results *thread = NULL;

	for (struct trace_record *record; (record = record_next(&walk));) {
		if (record->kind == RECORD_THREAD)
			thread =
				begin_thread(trace, record_as_thread(record), walk.offset, results);
		else if (!thread || !thread_results_add(thread, record))
			trace_inconsistent(trace, "thread's results", walk.offset);
	}
	return thread;
}

/* Takes over the blocks, and leaves the array empty. */
static void results_keep(struct results *results, extent_array *blocks)
{
	ARRAY_EACH(block, blocks)
		ARRAY_ADD(&results->memory, *block);
	ARRAY_FREE(blocks);
}

/* Carries on each open log's fold from its last commit, as the recorder would have. */

/* What one fold added. */
struct continuation {
	extent_array blocks;
	size_t adopted_paths;
};

struct leftovers {
	struct trace *trace;
	bool found_migrant;
};

static uint64_t count_threads(struct fold *fold)
{
	return ((const struct refold *)fold->context)->catalog->process.thread_count;
}

static void mark_migrating(struct fold *fold, uint32_t site)
{
	const struct refold *refold = fold->context;
	struct leftovers *leftovers = refold->owner;

	catalog_site(refold->catalog, site)->record.flags |= SITE_MIGRATES;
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
	ARRAY_EACH(tuple, &log->thread->tuples)
		tuples_adopt(fold, *tuple);
	ARRAY_EACH(path, &log->thread->paths)
		if (!fold_adopt_path(fold, *path))
			return false;

	bool is_sound = adopt_frames(fold, &log->snapshot.frames, false);

	is_sound &= adopt_frames(fold, &log->snapshot.parked, true);
	ARRAY_EACH(inner, &log->thread->long_calls)
		long_calls_adopt(fold, *inner);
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

	refold->host.count_threads = count_threads;
	refold->host.mark_migrating = mark_migrating;
	if (!resume(&refold->fold, log))
		trace_inconsistent(leftovers->trace, "ring", log->snapshot.offset);
	refold_adopt_countdowns(refold, &log->snapshot.countdowns);
	/* The calls that a running thread has open end now at the earliest. */
	if (thread->catalog->is_running)
		history_enter_epoch(&refold->fold, trace_ticks_now(leftovers->trace));
	fold_end_thread(&refold->fold);
	thread_read(&store, refold->thread, &added.blocks);
	refold_destroy(refold);
	return added;
}

static void extend_thread(struct trace_thread *thread, const struct trace_thread *added)
{
	thread->record.flags = added->record.flags;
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

static void leftovers_fold(struct trace *trace, const open_log_array *logs, struct results *results)
{
	AUTO_FREE struct continuation *added = memory_zeroed(logs->count, sizeof(*added));
	struct leftovers leftovers = { .trace = trace };

	for (size_t i = 0; i < logs->count; i++)
		added[i] = continue_log(&leftovers, &logs->items[i]);

	/*
	 * Logs that were folded before a site was seen to migrate may have paired its calls
	 * wrongly.
	 */
	bool is_stale = leftovers.found_migrant;

	for (size_t i = 0; i < logs->count; i++) {
		if (is_stale) {
			extents_free(&added[i].blocks);
			added[i] = continue_log(&leftovers, &logs->items[i]);
		}
		logs->items[i].thread->has_log = true;
		add_continuation(trace, logs->items[i].thread, &added[i]);
		results_keep(results, &added[i].blocks);
	}
}

/* Times the calls that were entered on one thread and returned on another, as fibers' calls do. */

struct loose_event {
	struct trace_loose *record;
	struct thread_results *thread;
};

typedef ARRAY(struct loose_event) loose_array;

/* The records that a fold would have written for one call. */
struct timed_call {
	struct trace_cell cell;
	struct trace_slow slow;
};

static bool is_exit(const struct loose_event *event)
{
	return event->record->record.flags == LOOSE_EXIT;
}

static bool is_tail_entry(const struct loose_event *event)
{
	return !is_exit(event) &&
	       catalog_site(event->thread->catalog, event->record->site)->record.flags & SITE_TAIL;
}

static int compare_moments(const struct loose_event *left, const struct loose_event *right)
{
	return COMPARE(left->thread->catalog->index, right->thread->catalog->index) ?:
	       COMPARE(left->record->pairing, right->record->pairing) ?:
	       COMPARE(left->record->ticks, right->record->ticks);
}

static int compare_events(const void *left, const void *right)
{
	return compare_moments(left, right) ?: COMPARE(is_exit(left), is_exit(right)) ?:
	       COMPARE(is_tail_entry(left), is_tail_entry(right));
}

/* Past any thread's cutoff, the true partner of an event may be among those that were dropped. */
static void find_cutoffs(const struct results *results, struct map *cutoffs)
{
	ARRAY_EACH(thread, &results->threads) {
		uint64_t ticks = (*thread)->record.loose_cutoff_ticks;
		uint64_t process = (*thread)->catalog->key;

		if (ticks && ticks <= map_get(cutoffs, process) - 1)
			map_set(cutoffs, process, ticks);
	}
}

static void collect(const struct results *results, const struct map *cutoffs, loose_array *events)
{
	ARRAY_EACH(thread, &results->threads) {
		uint64_t last_ticks = map_get(cutoffs, (*thread)->catalog->key) - 1;

		ARRAY_EACH(loose, &(*thread)->loose_events)
			if ((*loose)->ticks > EVENT_SKIPPED && (*loose)->ticks <= last_ticks)
				ARRAY_ADD(events, (struct loose_event){ *loose, *thread });
	}
}

static void add_timed_call(struct results *results, const struct loose_event *entry,
			   uint64_t exit_ticks)
{
	struct timed_call *call = memory_zeroed(1, sizeof(*call));
	const struct trace_loose *loose = entry->record;
	uint64_t ticks = exit_ticks - loose->ticks;
	uint64_t key = cell_key(loose->record.id, loose->site, CELL_LEAF, cell_bucket(ticks));

	call->cell = (struct trace_cell){
		.key = key, .count = 1, .sum = ticks, .min = ticks, .max = ticks
	};
	if (results->header->moment_ticks)
		call->cell.record.id = grid_moment_of(results->header, exit_ticks);
	call->slow = (struct trace_slow){ .record.id = CALLS_UNKNOWN,
					  .key = key,
					  .net_ticks = ticks,
					  .raw_ticks = ticks,
					  .start_ticks = loose->ticks };
	ARRAY_ADD(&entry->thread->cells, &call->cell);
	ARRAY_ADD(&entry->thread->slow_calls, &call->slow);
	ARRAY_ADD(&results->memory, (struct extent){ .data = (char *)call });
}

/* Takes the entries that found their exits out of the unfinished calls. */
static void uncount_paired_entries(struct thread_results *thread)
{
	AUTO_MAP struct map paired = { 0 };

	ARRAY_EACH(loose, &thread->loose_events) {
		uint64_t place = map_pair((*loose)->record.id, (*loose)->site);

		if (!(*loose)->pairing)
			map_set(&paired, place, map_get(&paired, place) + 1);
	}
	if (!paired.table.count)
		return;
	ARRAY_EACH(each, &thread->cells) {
		struct trace_cell *cell = *each;
		uint64_t place = map_pair(results_without_value(thread, cell_key_path(cell->key)),
					  cell_key_site(cell->key));
		uint64_t calls = map_get(&paired, place);
		uint64_t taken = calls < cell->count ? calls : cell->count;

		if (cell_key_kind(cell->key) == CELL_UNFINISHED && taken) {
			cell->count -= taken;
			map_set(&paired, place, calls - taken);
		}
	}
}

/* Where loose events were dropped, a moving call without an exit most likely did return. */
static void blame_cutoff_for(const struct thread_results *thread, uint64_t *key)
{
	uint32_t site = cell_key_site(*key);

	if (cell_key_kind(*key) == CELL_UNFINISHED &&
	    catalog_site(thread->catalog, site)->record.flags & SITE_MIGRATES)
		*key = cell_key_with_rarity(
			cell_key(cell_key_path(*key), site, CELL_NO_ROOM, CAUSE_LOOSE_EVENTS),
			cell_key_rarity(*key));
}

static void blame_cutoff(struct thread_results *thread)
{
	ARRAY_EACH(cell, &thread->cells)
		if ((*cell)->count)
			blame_cutoff_for(thread, &(*cell)->key);
	ARRAY_EACH(history, &thread->histories)
		blame_cutoff_for(thread, &(*history)->key);
}

static bool is_partner(const struct loose_event *entry, const struct loose_event *exit)
{
	return !is_exit(entry) && entry->thread->catalog == exit->thread->catalog &&
	       entry->record->pairing == exit->record->pairing;
}

/*
 * On a coarse clock, several calls may begin and end within one tick. Takes sorted events from
 * `first` that share a stamp, lets entries and exits take turns, and returns where they end.
 */
static size_t interleave(const loose_array *sorted, size_t first, loose_array *events)
{
	const struct loose_event *items = sorted->items;
	size_t first_exit = first;
	size_t end = first;

	for (; end < sorted->count && !compare_moments(&items[first], &items[end]); end++)
		first_exit += !is_exit(&items[end]);
	for (size_t entry = first, exit = first_exit; entry < first_exit || exit < end;) {
		bool takes_exit = entry == first_exit ||
				  (exit < end && events->count && !is_tail_entry(&items[entry]) &&
				   is_partner(&events->items[events->count - 1], &items[exit]));

		ARRAY_ADD(events, items[takes_exit ? exit++ : entry++]);
	}
	return end;
}

/* The exit of a tail call also ends the call that jumped to it, and so on down the chain. */
static void pair_exit(struct results *results, const loose_array *events, size_t position)
{
	const struct loose_event *exit = &events->items[position];

	while (position-- && is_partner(&events->items[position], exit)) {
		const struct loose_event *entry = &events->items[position];

		add_timed_call(results, entry, exit->record->ticks);
		entry->record->pairing = 0;
		if (!is_tail_entry(entry))
			return;
	}
}

static void loose_events_pair(struct results *results)
{
	AUTO_ARRAY loose_array sorted = { 0 };
	AUTO_ARRAY loose_array events = { 0 };
	AUTO_MAP struct map cutoffs = { 0 };

	find_cutoffs(results, &cutoffs);
	collect(results, &cutoffs, &sorted);
	ARRAY_SORT(&sorted, compare_events);
	for (size_t i = 0; i < sorted.count;)
		i = interleave(&sorted, i, &events);
	for (size_t i = 0; i < events.count; i++)
		if (is_exit(&events.items[i]))
			pair_exit(results, &events, i);
	ARRAY_EACH(thread, &results->threads) {
		uncount_paired_entries(*thread);
		if (map_get(&cutoffs, (*thread)->catalog->key))
			blame_cutoff(*thread);
	}
}

static void read_logs(struct trace *trace, const offset_array *logs, open_log_array *open_logs,
		      struct results *results)
{
	struct snapshot snapshot;

	ARRAY_EACH(offset, logs) {
		if (!snapshot_take(trace, *offset, &snapshot))
			continue;

		struct thread_results *last = read_threads(trace, &snapshot.results, results);

		results_keep(results, &snapshot.results);
		results->lost_calls += snapshot.state.lost_calls;
		if (last && last->offset == snapshot.state.thread) {
			ARRAY_ADD(open_logs, (struct open_log){ snapshot, last });
			continue;
		}
		if (snapshot.state.thread && (last || trace->header.version < 3))
			trace_inconsistent(trace, "log", *offset);
		snapshot_deinit(&snapshot);
	}
}

/* Merges move calls only towards the first of these. Read in this order, none is found twice. */
enum thread_kind {
	SUMMARY_OF_RUN,
	SUMMARY_IN_PROCESS,
	REAL_THREAD,
};

static enum thread_kind kind_of_thread(const struct trace *trace, uint64_t offset)
{
	struct trace_thread thread;
	struct trace_process process;

	if (!trace->header.merge_log ||
	    !trace_file_read(&trace->file, offset, &thread, sizeof(thread)) ||
	    !thread_is_summary(&thread))
		return REAL_THREAD;
	process_read(&trace->file, &trace->header, reference_offset(thread.process), &process);
	return process_is_summary(&process) ? SUMMARY_OF_RUN : SUMMARY_IN_PROCESS;
}

/* Adds the threads of one kind that are not yet `known`. */
static void read_listed_threads(struct trace *trace, const offset_array *threads,
				enum thread_kind kind, struct map *known, struct results *results)
{
	extent_array blocks = { 0 };

	ARRAY_EACH(offset, threads) {
		if (map_get(known, *offset) || kind_of_thread(trace, *offset) != kind)
			continue;
		map_set(known, *offset, true);
		thread_read(&trace->file, *offset, &blocks);
		read_threads(trace, &blocks, results);
		results_keep(results, &blocks);
	}
}

static void read_part(struct trace *trace, struct results *results)
{
	open_log_array open_logs = { 0 };
	AUTO_ARRAY offset_array logs = { 0 };
	AUTO_ARRAY offset_array threads = { 0 };
	AUTO_MAP struct map known = { 0 };

	lists_find(trace, &logs, &threads);
	read_listed_threads(trace, &threads, SUMMARY_OF_RUN, &known, results);
	read_listed_threads(trace, &threads, SUMMARY_IN_PROCESS, &known, results);
	read_logs(trace, &logs, &open_logs, results);
	ARRAY_EACH(log, &open_logs)
		map_set(&known, log->thread->offset, true);
	read_listed_threads(trace, &threads, REAL_THREAD, &known, results);
	leftovers_fold(trace, &open_logs, results);
	ARRAY_EACH(log, &open_logs)
		snapshot_deinit(&log->snapshot);
	ARRAY_FREE(&open_logs);
}

void results_read(struct trace *trace, struct results *results)
{
	*results = (struct results){ .header = &trace->header };
	for (size_t i = 0; i < trace_part_count(trace); i++)
		read_part(trace_part(trace, i), results);
	loose_events_pair(results);
}

void results_deinit(struct results *results)
{
	ARRAY_EACH(thread, &results->threads) {
		ARRAY_FREE(&(*thread)->paths);
		ARRAY_FREE(&(*thread)->cells);
		ARRAY_FREE(&(*thread)->histories);
		ARRAY_FREE(&(*thread)->slow_calls);
		ARRAY_FREE(&(*thread)->insides);
		ARRAY_FREE(&(*thread)->long_calls);
		ARRAY_FREE(&(*thread)->loose_events);
		ARRAY_FREE(&(*thread)->tuples);
		map_deinit(&(*thread)->tuples_by_key);
		free(*thread);
	}
	ARRAY_FREE(&results->threads);
	extents_free(&results->memory);
}
