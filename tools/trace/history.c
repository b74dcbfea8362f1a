#include "trace/history.h"
#include "base/apportion.h"
#include "base/intern.h"

/* In a running thread, a cell and its history are copied at different times, and differ a little.
 */
#define LIVE_SLACK_PARTS 8

/* The last stride has no note, and is seldom longer than this many of the longest that has. */
#define LAST_STRIDE_NOTES 2

typedef ARRAY(struct history_entry) entry_array;

/* The calls of one family that are in histories, by its cells' word and by their own. */
struct balance {
	uint64_t family;
	uint64_t marked;
	uint64_t found;
};

/* One definition's skipped calls. */
struct skips {
	uint64_t definition;
	uint64_t key;
	entry_array counted;  /* exactly, but only as their threads ended */
	entry_array noted;    /* roughly, as they were made */
	entry_array glimpsed; /* those that were timed all the same */
};

struct reader {
	struct results *results;
	const struct thread_results *thread;
	struct thread_history *history;
	ARRAY(struct balance) balances;
	struct map balance_positions; /* from 1, by family */
	struct intern_table skips;
};

/* Not INTERN, which is slower for a key of one word. This runs for every cell and history. */
static struct balance *balance_of(struct reader *reader, uint64_t key)
{
	uint64_t family = history_family(key);
	uint64_t position = map_get(&reader->balance_positions, family);

	if (position)
		return &reader->balances.items[position - 1];
	map_set(&reader->balance_positions, family, reader->balances.count + 1);
	return ARRAY_ADD(&reader->balances, (struct balance){ .family = family });
}

static bool lies_in_bucket(uint64_t ticks, uint64_t key)
{
	uint64_t own_key = cell_key_widened(key, ticks);

	return key == own_key || key == history_key_of_doubling(own_key);
}

static bool is_possible(const struct history_entry *entry, uint64_t key)
{
	if (!entry->count || !cell_holds_durations(key))
		return entry->count;

	uint64_t least_sum;
	uint64_t most_sum;

	return lies_in_bucket(entry->min, key) && lies_in_bucket(entry->max, key) &&
	       !__builtin_mul_overflow(entry->count, entry->min, &least_sum) &&
	       least_sum <= entry->sum &&
	       (__builtin_mul_overflow(entry->count, entry->max, &most_sum) ||
		entry->sum <= most_sum);
}

static uint8_t *make_room(struct reader *reader, size_t entries)
{
	char *data = memory_resize(NULL, entries + 1, HISTORY_ENTRY_MOST_BYTES);

	ARRAY_ADD(&reader->results->memory, (struct extent){ .data = data });
	return (uint8_t *)data;
}

static void add_series(struct reader *reader, uint64_t key, const uint8_t *packed,
		       const uint8_t *end)
{
	ARRAY_ADD(&reader->history->series,
		  (struct series){ key, { packed, end, cell_key_kind(key) } });
}

static void add_entries(struct reader *reader, uint64_t key, const entry_array *entries)
{
	uint8_t *packed = make_room(reader, entries->count);
	uint8_t *end = packed;

	ARRAY_EACH(entry, entries)
		if (entry->count)
			end = history_entry_pack(end, entry, cell_key_kind(key));
	add_series(reader, key, packed, end);
}

static void unpack(struct history_walk walk, entry_array *entries)
{
	for (struct history_entry entry; history_walk_next(&walk, &entry);)
		ARRAY_ADD(entries, entry);
}

/* ---- Cells and histories ---- */

/* A cell that the reader made has no marks, and one whose calls it has paired has lost some. */
static uint64_t marked_calls(const struct trace_cell *cell)
{
	uint64_t calls = record_bytes(&cell->record) >= cell_bytes(cell_key_kind(cell->key))
				 ? cell_marks(cell)->count
				 : 0;

	return calls < cell->count ? calls : cell->count;
}

static struct history_entry unmarked_entry(const struct trace_cell *cell, uint64_t key)
{
	bool has_marks = record_bytes(&cell->record) >= cell_bytes(cell_key_kind(cell->key));
	struct history_entry entry = { .count = cell->count - marked_calls(cell),
				       .sum = cell->sum,
				       .min = cell->min,
				       .max = cell->max,
				       .moment = cell->record.id };

	if (has_marks && entry.count)
		entry = history_entry_of(cell);
	/* It was copied between the writer's two additions. */
	if (!is_possible(&entry, key)) {
		entry.min = entry.max = cell->min;
		entry.sum = entry.count * cell->min;
	}
	return entry;
}

static void read_cells(struct reader *reader)
{
	uint8_t *packed = make_room(reader, reader->thread->cells.count);

	ARRAY_EACH(each, &reader->thread->cells) {
		const struct trace_cell *cell = *each;
		uint64_t key = history_key_of(cell);
		struct history_entry entry = unmarked_entry(cell, key);

		if (marked_calls(cell))
			balance_of(reader, key)->marked += marked_calls(cell);
		if (cell->record.flags & CELL_HAS_EARLIER_CALLS &&
		    cell_key_kind(key) <= CELL_LAST_CALL_KIND)
			reader->history->misplaced_calls += entry.count;
		if (!is_possible(&entry, key))
			continue;

		uint8_t *end = history_entry_pack(packed, &entry, cell_key_kind(key));

		add_series(reader, key, packed, end);
		packed = end;
	}
}

/* Returns 0 if any entry is unsound. */
static uint64_t calls_in(const struct trace_history *record)
{
	struct history_walk walk = history_walk_over(record);
	uint64_t calls = 0;

	for (struct history_entry entry; history_walk_next(&walk, &entry); calls += entry.count)
		if (!is_possible(&entry, record->key))
			return 0;
	return calls;
}

static int compare_moments(const void *left, const void *right)
{
	return COMPARE(((const struct history_entry *)left)->moment,
		       ((const struct history_entry *)right)->moment);
}

/* The calls that were found to have returned on another thread are the earliest. */
static void add_still_unfinished(struct reader *reader, const struct trace_history *record,
				 struct balance *balance)
{
	AUTO_ARRAY entry_array entries = { 0 };

	unpack(history_walk_over(record), &entries);
	ARRAY_SORT(&entries, compare_moments);
	for (size_t i = entries.count; i--;) {
		if (entries.items[i].count > balance->marked - balance->found)
			entries.items[i].count = balance->marked - balance->found;
		balance->found += entries.items[i].count;
	}
	add_entries(reader, record->key, &entries);
}

static void read_histories(struct reader *reader)
{
	ARRAY_EACH(each, &reader->thread->histories) {
		const struct trace_history *record = *each;
		unsigned kind = cell_key_kind(record->key);
		uint64_t calls = cell_key_path(record->key) <= reader->thread->paths.count
					 ? calls_in(record)
					 : 0;

		if (calls && (kind == CELL_UNFINISHED || kind == CELL_NO_ROOM)) {
			add_still_unfinished(reader, record, balance_of(reader, record->key));
		} else if (calls) {
			balance_of(reader, record->key)->found += calls;
			reader->history->has_doublings |= (record->key & BUCKET_IS_DOUBLING) != 0;
			add_series(reader, record->key, record->packed,
				   record->packed + record->record.id);
		}
	}
	ARRAY_EACH(balance, &reader->balances) {
		uint64_t difference = balance->found > balance->marked
					      ? balance->found - balance->marked
					      : balance->marked - balance->found;

		if (cell_key_kind(balance->family) <= CELL_LAST_CALL_KIND &&
		    (!reader->thread->may_change ||
		     difference > balance->marked / LIVE_SLACK_PARTS))
			reader->history->misplaced_calls += difference;
	}
}

/*
 * ---- Skipped calls ----
 *
 * Their number is exact, and their time is that of the notes which account for nearly all of them.
 */

static struct skips *skips_of(struct reader *reader, uint64_t key)
{
	struct skips identity = {
		.definition = catalog_site(reader->thread->catalog, cell_key_site(key))->definition
	};

	return INTERN(&reader->skips, &identity, key, NULL);
}

/* Takes the counts and the notes out of the series. */
static void gather_skips(struct reader *reader)
{
	size_t kept = 0;

	ARRAY_EACH(series, &reader->history->series) {
		unsigned kind = series->walk.kind;

		if (kind == CELL_SKIPPED) {
			skips_of(reader, series->key)->key = series->key;
			unpack(series->walk, &skips_of(reader, series->key)->counted);
			continue;
		}
		if (kind == CELL_SKIP_NOTES) {
			unpack(series->walk, &skips_of(reader, series->key)->noted);
			continue;
		}
		if (kind == CELL_NET && cell_key_rarity(series->key) == RARITY_GLIMPSED)
			unpack(series->walk, &skips_of(reader, series->key)->glimpsed);
		reader->history->series.items[kept++] = *series;
	}
	reader->history->series.count = kept;
}

static uint64_t count_of(const entry_array *entries)
{
	uint64_t count = 0;

	ARRAY_EACH(entry, entries)
		count += entry->count;
	return count;
}

/* Turns notes into calls. The newest gets what the last stride may have held. */
static void believe_notes(entry_array *notes, uint64_t calls)
{
	uint64_t longest = 0;

	ARRAY_SORT(notes, compare_moments);
	ARRAY_EACH(note, notes) {
		longest = note->max > longest ? note->max : longest;
		*note = (struct history_entry){ .count = note->sum, .moment = note->moment };
	}

	uint64_t unnoted = calls > count_of(notes) ? calls - count_of(notes) : 0;

	notes->items[notes->count - 1].count +=
		unnoted / LAST_STRIDE_NOTES < longest ? unnoted : LAST_STRIDE_NOTES * longest;
}

static void place_skips(struct reader *reader, struct skips *skips)
{
	uint64_t calls = count_of(&skips->counted);
	entry_array *placed = skips->noted.count ? &skips->noted : &skips->counted;

	calls -= count_of(&skips->glimpsed) < calls ? count_of(&skips->glimpsed) : calls;
	if (skips->noted.count)
		believe_notes(&skips->noted, calls);

	struct apportioning shares = { calls, (double)count_of(placed) };

	ARRAY_EACH(entry, placed)
		entry->count = apportion(&shares, (double)entry->count);
	ARRAY_EACH(entry, &skips->glimpsed)
		ARRAY_ADD(placed,
			  (struct history_entry){ .count = entry->count, .moment = entry->moment });
	add_entries(reader, skips->key, placed);
}

void thread_history_read(struct results *results, const struct thread_results *thread,
			 struct thread_history *history)
{
	struct reader reader = { .results = results, .thread = thread, .history = history };

	*history = (struct thread_history){ 0 };
	read_cells(&reader);
	read_histories(&reader);
	gather_skips(&reader);
	INTERN_EACH(struct skips, skips, &reader.skips) {
		if (skips->counted.count)
			place_skips(&reader, skips);
		ARRAY_FREE(&skips->counted);
		ARRAY_FREE(&skips->noted);
		ARRAY_FREE(&skips->glimpsed);
	}
	ARRAY_FREE(&reader.balances);
	map_deinit(&reader.balance_positions);
	intern_deinit(&reader.skips);
}
