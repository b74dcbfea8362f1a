#include "trace/header.h"
#include "trace/logs.h"
#include "trace/results_parts.h"

static bool has_site(const struct thread_results *thread, uint32_t number)
{
	const struct trace_site *site = catalog_site(thread->catalog, number);

	return site && catalog_definition(thread->catalog, site->definition);
}

static bool has_key(const struct thread_results *thread, uint64_t key)
{
	return cell_key_path(key) <= thread->paths.count && has_site(thread, cell_key_site(key));
}

static bool is_call_path(const struct thread_results *thread, uint32_t path)
{
	return path <= thread->paths.count && results_call_path(thread, path) == path;
}

static bool add_path(struct thread_results *thread, const struct trace_path *path)
{
	/* Paths are known by their position, so an unsound one still takes up its number. */
	static const struct trace_path placeholder = { .record.flags = PATH_VALUE_RANGE };
	bool is_sound = is_call_path(thread, path->record.id) &&
			path->record.flags <= PATH_VALUE_RANGE &&
			(path->record.flags >= PATH_VALUE ||
			 catalog_definition(thread->catalog, path->subject));

	if (thread->paths.count == TRACE_MAX_PATHS)
		return false;
	ARRAY_ADD(&thread->paths, is_sound ? path : &placeholder);
	return is_sound;
}

/* Durations must lie in their bucket's range, and so must their mean. */
static bool has_possible_durations(const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	if (kind != CELL_LEAF && kind != CELL_NET && kind != CELL_RAW)
		return true;

	uint64_t mean = cell->sum / cell->count;

	return cell->min <= mean && mean <= cell->max &&
	       cell_bucket(cell->min) == cell_bucket(cell->max);
}

static bool add_cell(struct thread_results *thread, struct trace_cell *cell)
{
	if (!cell->count)
		return true;
	if (!has_key(thread, cell->key))
		return false;
	if (!has_possible_durations(cell)) {
		if (!thread->catalog->is_running)
			return false;
		/* It was copied between the writer's two additions. */
		cell->sum = cell->count * cell->min;
	}
	ARRAY_ADD(&thread->cells, cell);
	return true;
}

static bool add_slow_call(struct thread_results *thread, const struct trace_slow *slow)
{
	if (!slow->key)
		return true;
	/* A record is reused for slower calls, so its path may come later in the stream. */
	if (!has_site(thread, cell_key_site(slow->key)))
		return false;
	ARRAY_ADD(&thread->slow_calls, slow);
	return true;
}

static bool add_loose_event(struct thread_results *thread, struct trace_loose *loose)
{
	if (!loose->pairing)
		return true;
	if (!is_call_path(thread, loose->record.id) || !has_site(thread, loose->site) ||
	    loose->record.flags > LOOSE_EXIT)
		return false;
	ARRAY_ADD(&thread->loose_events, loose);
	return true;
}

bool thread_results_add(struct thread_results *thread, struct trace_record *record)
{
	switch (record->kind) {
	case RECORD_PATH:
		return add_path(thread, (const struct trace_path *)record);
	case RECORD_CELL:
		return add_cell(thread, (struct trace_cell *)record);
	case RECORD_SLOW:
		return add_slow_call(thread, (const struct trace_slow *)record);
	case RECORD_LOOSE:
		return add_loose_event(thread, (struct trace_loose *)record);
	default:
		return true;
	}
}

static struct thread_results *begin_thread(struct trace *trace, const struct trace_thread *record,
					   uint64_t offset, struct results *results)
{
	struct catalog *catalog = trace_catalog_at(trace, record->process);

	if (!catalog)
		return NULL;

	struct thread_results *thread = memory_zeroed(1, sizeof(*thread));

	*thread =
		(struct thread_results){ .offset = offset, .record = *record, .catalog = catalog };
	END_STRING(thread->record.name);
	catalog->thread_records++;
	return *ARRAY_ADD(&results->threads, thread);
}

/* Returns the log's last thread, or NULL. */
static struct thread_results *read_threads(struct trace *trace, const extent_array *blocks,
					   struct results *results)
{
	struct record_walk walk = record_walk_over(&trace->file, blocks->items, blocks->count);
	struct thread_results *thread = NULL;

	for (struct trace_record *record; (record = record_next(&walk));) {
		if (record->kind == RECORD_THREAD)
			thread = begin_thread(trace, (const struct trace_thread *)record,
					      walk.offset, results);
		else if (!thread || !thread_results_add(thread, record))
			trace_inconsistent(trace, "thread's results", walk.offset);
	}
	return thread;
}

void results_keep(struct results *results, extent_array *blocks)
{
	ARRAY_EACH(block, blocks)
		ARRAY_ADD(&results->memory, *block);
	ARRAY_FREE(blocks);
}

void results_read(struct trace *trace, struct results *results)
{
	open_log_array open_logs = { 0 };
	AUTO_ARRAY offset_array logs = { 0 };
	struct snapshot snapshot;

	*results = (struct results){ 0 };
	logs_find(trace, &logs);
	ARRAY_EACH(offset, &logs) {
		if (!snapshot_take(trace, *offset, &snapshot))
			continue;

		struct thread_results *last = read_threads(trace, &snapshot.results, results);

		results_keep(results, &snapshot.results);
		results->lost_calls += snapshot.state.lost_calls;
		if (last && last->offset == snapshot.state.thread) {
			ARRAY_ADD(&open_logs, (struct open_log){ snapshot, last });
			continue;
		}
		if (snapshot.state.thread)
			trace_inconsistent(trace, "log", *offset);
		snapshot_deinit(&snapshot);
	}
	leftovers_fold(trace, &open_logs, results);
	ARRAY_EACH(log, &open_logs)
		snapshot_deinit(&log->snapshot);
	ARRAY_FREE(&open_logs);
	loose_events_pair(results);
}

void results_deinit(struct results *results)
{
	ARRAY_EACH(thread, &results->threads) {
		ARRAY_FREE(&(*thread)->paths);
		ARRAY_FREE(&(*thread)->cells);
		ARRAY_FREE(&(*thread)->slow_calls);
		ARRAY_FREE(&(*thread)->loose_events);
		free(*thread);
	}
	ARRAY_FREE(&results->threads);
	extents_free(&results->memory);
}
