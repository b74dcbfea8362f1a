#include "shared/fold/history.h"
#include "shared/fold/budget.h"
#include "shared/fold/paths.h"
#include "shared/format/time_grid.h"
#include <string.h>

/* ---- Epochs ---- */

void history_forget(struct fold *fold)
{
	word_table_clear(&fold->histories, &fold->host->scratch);
	fold->history = (struct fold_history){ 0 };
}

void history_enter_epoch(struct fold *fold, uint64_t ticks)
{
	const struct trace_header *header = fold->host->header;
	struct fold_history *history = &fold->history;

	if (ticks < history->epoch_end_ticks)
		return;
	history->epoch_end_ticks = UINT64_MAX;
	if (!header || !header->moment_ticks)
		return;

	uint32_t now = grid_moment_of(header, ticks);
	struct grid_interval newest = grid_interval_at(now, now);
	uint64_t end_ticks = grid_ticks_of(header, (uint64_t)newest.start + newest.moments);

	history->epoch = newest.start;
	if (end_ticks > ticks)
		history->epoch_end_ticks = end_ticks;
}

static uint64_t stamp_of(const struct trace_event *event)
{
	return event->tag && event_kind(event->tag) != EVENT_NOTE && event->ticks > EVENT_SKIPPED
		       ? event->ticks
		       : 0;
}

/* A leaf's two events stay together, since the fold treats such a pair as one. */
static bool is_leaf_entry(const struct trace_event *event, const struct trace_event *end)
{
	return event + 1 < end && event_kind(event->tag) == EVENT_ENTER &&
	       event[1].tag == event->tag + EVENT_EXIT;
}

const struct trace_event *history_next_epoch(struct fold *fold, const struct trace_event *first,
					     const struct trace_event *end)
{
	const struct trace_event *last = end - 1;

	history_enter_epoch(fold, stamp_of(first + is_leaf_entry(first, end)));
	while (last > first && !stamp_of(last))
		last--;
	if (stamp_of(last) < fold->history.epoch_end_ticks)
		return end;

	const struct trace_event *event = first + 1;

	while (event < end && stamp_of(event) < fold->history.epoch_end_ticks)
		event++;
	return event - (event - 1 > first && is_leaf_entry(event - 1, end));
}

/*
 * ---- Records ----
 *
 * A history that is full is not changed, but replaced by one in which its entries have been added
 * up on the grid. The old record serves again once a commit has made the change final. Unused
 * records are chained by the word that is otherwise their key.
 */

static const uint16_t record_sizes[HISTORY_SIZES] = { 48, 160, 512, 1024, 1536, 2304, 4096, 12288 };

/* A new record has this share of its entries' bytes free, so that it is not replaced too soon. */
#define SPARE_SHARE 4

_Static_assert((GRID_MOST_INTERVALS * HISTORY_ENTRY_MOST_BYTES) / SPARE_SHARE * (SPARE_SHARE + 1) <
		       12288 - sizeof(struct trace_history),
	       "the largest record holds any history");

static size_t bytes_of(const struct trace_history *history)
{
	return (size_t)history->record.words * WORD_BYTES;
}

static unsigned size_for(size_t bytes)
{
	unsigned size = 0;

	while (size + 1 < HISTORY_SIZES && record_sizes[size] < bytes)
		size++;
	return size;
}

static void chain(const struct fold *fold, uint64_t *list, uint64_t offset)
{
	((struct trace_history *)fold_at(fold, offset))->key = *list;
	*list = offset;
}

static uint64_t unchain(const struct fold *fold, uint64_t *list)
{
	uint64_t offset = *list;

	*list = ((const struct trace_history *)fold_at(fold, offset))->key;
	return offset;
}

static void set_free(struct fold *fold, uint64_t offset)
{
	chain(fold, &fold->history.unused[size_for(bytes_of(fold_at(fold, offset)))], offset);
}

/* Returns a record that is unused as of the last commit too, or 0. */
static uint64_t take_unused(struct fold *fold, size_t bytes)
{
	struct fold_history *history = &fold->history;
	unsigned size = size_for(bytes);

	while (history->retired && history->retired_commits != fold->log->commits)
		set_free(fold, unchain(fold, &history->retired));
	if (history->unused[size])
		return unchain(fold, &history->unused[size]);

	struct trace_history *record =
		stream_reserve(&fold->results, RECORD_HISTORY, record_sizes[size]);

	return record ? stream_publish(&fold->results, &record->record) : 0;
}

static struct trace_history *begin_change(struct fold *fold, uint64_t offset)
{
	journal_save_range(fold, offset, sizeof(struct trace_history));
	return fold_at(fold, offset);
}

static void retire(struct fold *fold, uint64_t offset)
{
	begin_change(fold, offset)->record.id = 0;
	chain(fold, &fold->history.retired, offset);
	fold->history.retired_commits = fold->log->commits;
}

/* ---- Adding entries ---- */

/* One entry for each interval that has any, oldest first. */
struct interval_sums {
	unsigned count;
	struct history_entry entries[GRID_MOST_INTERVALS];
	uint32_t lengths[GRID_MOST_INTERVALS];
};

/* Entries come nearly in order, so the search begins with the newest. */
static void add_up(struct interval_sums *sums, struct history_walk walk, uint32_t now)
{
	for (struct history_entry entry; history_walk_next(&walk, &entry);) {
		unsigned after = sums->count;

		while (after && sums->entries[after - 1].moment > entry.moment)
			after--;

		unsigned at = after ? after - 1 : 0;

		if (sums->count == GRID_MOST_INTERVALS ||
		    (after && entry.moment - sums->entries[at].moment < sums->lengths[at])) {
			history_entry_add(&sums->entries[at], &entry, walk.kind);
			continue;
		}

		struct grid_interval interval = grid_interval_at(entry.moment, now);

		for (unsigned i = sums->count++; i > after; i--) {
			sums->entries[i] = sums->entries[i - 1];
			sums->lengths[i] = sums->lengths[i - 1];
		}
		entry.moment = interval.start;
		sums->entries[after] = entry;
		sums->lengths[after] = interval.moments;
	}
}

/* `old` may be 0. Its tables are large for a stack, so they stay out of its caller's frame. */
static __attribute__((noinline)) bool replace(struct fold *fold, uint64_t key, uint64_t old,
					      struct history_walk added)
{
	struct interval_sums sums;
	uint8_t packed[GRID_MOST_INTERVALS * HISTORY_ENTRY_MOST_BYTES];
	uint8_t *end = packed;

	sums.count = 0;
	if (old)
		add_up(&sums, history_walk_over(fold_at(fold, old)), fold->history.epoch);
	add_up(&sums, added, fold->history.epoch);
	for (unsigned i = 0; i < sums.count; i++)
		end = history_entry_pack(end, &sums.entries[i], added.kind);

	size_t bytes = end - packed;
	uint64_t offset =
		take_unused(fold, sizeof(struct trace_history) + bytes + bytes / SPARE_SHARE);

	if (!offset)
		return false;
	if (!word_table_set(&fold->histories, &fold->host->scratch, key, offset)) {
		set_free(fold, offset);
		return false;
	}
	if (old)
		retire(fold, old);

	struct trace_history *history = begin_change(fold, offset);

	memcpy(history->packed, packed, bytes);
	history->key = key;
	/* Pairs with a reader of a live trace, to whom a record is unused until it has a length. */
	__atomic_store_n(&history->record.id, bytes, __ATOMIC_RELEASE);
	return true;
}

static bool append(struct fold *fold, uint64_t key, struct history_walk added)
{
	uint64_t offset = word_table_find(&fold->histories, key);
	struct trace_history *history = fold_at(fold, offset);
	size_t bytes = added.end - added.next;

	if (!offset || sizeof(*history) + history->record.id + bytes > bytes_of(history))
		return false;
	memcpy(history->packed + history->record.id, added.next, bytes);
	begin_change(fold, offset)->record.id += bytes;
	return true;
}

/*
 * A history can take as much room as dozens of cells. So past the budget only those grow that lie
 * on a cut path and take a whole doubling of durations, and the others' calls go there.
 */
static bool add_entries(struct fold *fold, uint64_t key, struct history_walk added)
{
	if (append(fold, key, added))
		return true;
	if (budget_room(fold) == ROOM_NONE) {
		key = history_key_of_doubling(paths_cut_key(fold, key));
		if (append(fold, key, added))
			return true;
	}
	return replace(fold, key, word_table_find(&fold->histories, key), added);
}

/* Adds what a cell holds beyond its marks. */
static bool add_unmarked(struct fold *fold, uint64_t key, const struct trace_cell *cell)
{
	struct history_entry entry = history_entry_of(cell);
	unsigned kind = cell_key_kind(key);
	uint8_t packed[HISTORY_ENTRY_MOST_BYTES];

	return !entry.count ||
	       add_entries(fold, key,
			   (struct history_walk){ packed, history_entry_pack(packed, &entry, kind),
						  kind });
}

/* ---- Cells ---- */

static unsigned mark_count(const struct trace_cell *cell)
{
	return cell_key_kind(cell->key) == CELL_NET ? 2 : 1;
}

/* The pair of sums that a mark stands for. */
static struct trace_mark *marked_sums(const struct trace_cell *cell, unsigned mark)
{
	return (void *)((char *)cell + (mark ? offsetof(struct trace_parent_cell, child_calls)
					     : offsetof(struct trace_cell, count)));
}

static struct trace_mark *begin_pair_change(struct fold *fold, struct trace_mark *pair,
					    const struct trace_cell *cell, uint64_t cell_offset)
{
	journal_save(fold, cell_offset + ((char *)pair - (const char *)cell), &pair->count);
	return pair;
}

void history_turn_cell(struct fold *fold, uint64_t cell_offset)
{
	struct trace_cell *cell = fold_at(fold, cell_offset);
	bool is_kept = add_unmarked(fold, history_key_of(cell), cell);

	journal_save(fold, cell_offset, (const uint64_t *)cell);
	cell->record.id = fold->history.epoch;
	if (!is_kept)
		cell->record.flags |= CELL_HAS_EARLIER_CALLS;
	for (unsigned mark = 0; is_kept && mark < mark_count(cell); mark++)
		*begin_pair_change(fold, cell_marks(cell) + mark, cell, cell_offset) =
			*marked_sums(cell, mark);
}

bool history_recall(struct fold *fold, uint64_t history_offset)
{
	const struct trace_history *history = fold_at(fold, history_offset);

	if (!history->record.id) {
		set_free(fold, history_offset);
		return true;
	}
	return word_table_find(&fold->histories, history->key) ||
	       word_table_add(&fold->histories, &fold->host->scratch, history->key, history_offset);
}

bool history_absorb(struct fold *fold, uint64_t key, struct history_walk entries)
{
	return add_entries(fold, key, entries);
}

static void add_to_pair(struct trace_mark *pair, const struct trace_mark *added)
{
	pair->count += added->count;
	pair->sum += added->sum;
}

bool history_absorb_cell(struct fold *fold, uint64_t cell_offset, const struct trace_cell *source)
{
	struct trace_cell *cell = fold_at(fold, cell_offset);

	if (!add_unmarked(fold, history_key_of(cell), source))
		return false;
	cell->record.flags |= source->record.flags & CELL_HAS_EARLIER_CALLS;
	for (unsigned mark = 0; mark < mark_count(cell); mark++) {
		const struct trace_mark *added = marked_sums(source, mark);

		add_to_pair(begin_pair_change(fold, marked_sums(cell, mark), cell, cell_offset),
			    added);
		add_to_pair(begin_pair_change(fold, cell_marks(cell) + mark, cell, cell_offset),
			    added);
	}
	return true;
}
