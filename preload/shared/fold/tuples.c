#include "shared/fold/tuples.h"
#include "shared/fold/index.h"
#include "shared/fold/inside.h"
#include "shared/fold/long_calls.h"
#include "shared/format/event.h"
#include "shared/format/tuple.h"

#define SMALLEST_RECORD_WORDS 6
_Static_assert(SMALLEST_RECORD_WORDS << (TUPLE_SIZES - 1) >= TUPLE_MAX_WORDS, "TUPLE_SIZES");

/* A sweep waits for this many new tuples, and for one more with every few things that it visits. */
#define LEAST_ADDED 64
#define VISITS_PER_ADDED 8

/* A record that may be used again. */
struct tuple_slot {
	uint64_t offset;    /* 0 once it has been pinned */
	uint64_t key;	    /* 0 while it is free */
	uint32_t next_free; /* a position */
	uint8_t size;
	bool is_named;
};

/* Positions count from 1. */
static struct tuple_slot *slot_at(const struct fold *fold, uint64_t position)
{
	return position ? (struct tuple_slot *)fold->tuples.slots.items + position - 1 : NULL;
}

static struct tuple_slot *find_slot(const struct fold *fold, uint64_t key)
{
	return slot_at(fold, word_table_find(&fold->tuples.positions, key));
}

/* No definition has this number. */
static uint64_t pinned_key(uint64_t key)
{
	return index_key(INDEX_VALUE, UINT64_MAX, key);
}

const struct trace_tuple *tuples_find(const struct fold *fold, uint64_t key)
{
	const struct tuple_slot *slot = find_slot(fold, key);
	uint64_t offset = slot && slot->offset ? slot->offset
					       : word_table_find(&fold->index, pinned_key(key));

	return offset ? fold_at(fold, offset) : NULL;
}

void tuples_pin(struct fold *fold, uint64_t key)
{
	struct tuple_slot *slot = find_slot(fold, key);

	if (slot && slot->offset &&
	    word_table_set(&fold->index, &fold->host->scratch, pinned_key(key), slot->offset))
		slot->offset = 0;
}

/* ---- Storing ---- */

static unsigned size_for(uint32_t word_count)
{
	unsigned size = 0;

	while ((uint32_t)SMALLEST_RECORD_WORDS << size < word_count)
		size++;
	return size;
}

/* Lists the slot under its key, or else as free. */
static void file_slot(struct fold *fold, uint32_t position)
{
	struct fold_tuples *tuples = &fold->tuples;
	struct tuple_slot *slot = slot_at(fold, position);

	if (slot->key &&
	    word_table_set(&tuples->positions, &fold->host->scratch, slot->key, position))
		return;
	slot->key = 0;
	slot->next_free = tuples->first_free[slot->size];
	tuples->first_free[slot->size] = position;
}

bool tuples_recall(struct fold *fold, uint64_t offset)
{
	const struct trace_tuple *tuple = fold_at(fold, offset);
	struct tuple_slot *slot =
		scratch_array_add(&fold->tuples.slots, &fold->host->scratch, sizeof(*slot));

	if (!slot)
		return false;
	*slot = (struct tuple_slot){
		.offset = offset,
		.key = tuples_find(fold, tuple->key) ? 0 : tuple->key,
		.size = size_for(tuple->record.words - sizeof(*tuple) / WORD_BYTES),
	};
	fold->tuples.added += slot->key != 0;
	file_slot(fold, fold->tuples.slots.count);
	return true;
}

static bool add_free_record(struct fold *fold, unsigned size)
{
	struct trace_record *record = stream_reserve(
		&fold->results, RECORD_TUPLE,
		sizeof(struct trace_tuple) + ((size_t)SMALLEST_RECORD_WORDS << size) * WORD_BYTES);

	return record && tuples_recall(fold, stream_publish(&fold->results, record));
}

static uint64_t store(struct fold *fold, const uint64_t *words, uint32_t count)
{
	struct fold_tuples *tuples = &fold->tuples;
	const uint64_t key = tuple_key(words, count);
	const unsigned size = size_for(count);

	if (tuples_find(fold, key))
		return key;
	if (!tuples->first_free[size] && !add_free_record(fold, size))
		return 0;

	uint32_t position = tuples->first_free[size];
	struct tuple_slot *slot = slot_at(fold, position);
	struct trace_tuple *tuple = fold_at(fold, slot->offset);

	tuples->first_free[size] = slot->next_free;
	tuples->added++;
	/* A kill must find the record either whole or without a key. */
	__atomic_store_n(&tuple->key, 0, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	tuple->record.id = count;
	memcpy(tuple->words, words, count * sizeof(*words));
	__atomic_store_n(&tuple->key, key, __ATOMIC_RELEASE);
	slot->key = key;
	file_slot(fold, position);
	return slot->key;
}

uint64_t tuples_take_note(struct fold *fold, uint64_t word_count)
{
	uint64_t words[TUPLE_MAX_WORDS / 2];
	uint64_t missing = word_count;

	if (!word_count || word_count > TUPLE_MAX_WORDS / 2)
		return 0;
	for (uint32_t slot = fold->state.slot; slot-- && missing;)
		if (event_is_tuple_word(fold->insides.segment[slot]))
			words[--missing] = event_note_value(fold->insides.segment[slot]);
	if (missing)
		return 0;
	tuples_sweep_if_due(fold);
	return store(fold, words, word_count);
}

uint64_t tuples_join(struct fold *fold, uint64_t first, uint64_t second)
{
	const struct trace_tuple *head = tuples_find(fold, first);
	const struct trace_tuple *tail = tuples_find(fold, second);
	uint64_t words[TUPLE_MAX_WORDS];

	if (!head || !tail || head->record.id + tail->record.id > TUPLE_MAX_WORDS)
		return head ? first : second;
	memcpy(words, head->words, head->record.id * sizeof(*words));
	memcpy(words + head->record.id, tail->words, tail->record.id * sizeof(*words));
	return store(fold, words, head->record.id + tail->record.id);
}

uint64_t tuples_adopt(struct fold *fold, const struct trace_tuple *tuple)
{
	return store(fold, tuple->words, tuple->record.id);
}

/* ---- Sweeping. A number that happens to equal a key merely keeps its tuple a little longer. ----
 */

static void mark(struct fold *fold, uint64_t key)
{
	struct tuple_slot *slot = find_slot(fold, key);

	fold->tuples.visits++;
	if (slot)
		slot->is_named = true;
}

static void mark_frames(struct fold *fold, uint64_t offset, uint32_t count)
{
	fold->tuples.visits += count;
	for (; count--; offset += fold_frame_bytes(fold->host->reading_count)) {
		const struct trace_frame *frame = fold_at(fold, offset);

		if (frame->pairing && frame->flags & FRAME_HAS_VALUE)
			mark(fold, frame->value);
	}
}

static void mark_slow_calls(struct fold *fold)
{
	const struct fold_definition *definitions = fold->definitions.items;

	fold->tuples.visits += fold->definitions.count;
	for (size_t i = 0; i < fold->definitions.count; i++) {
		for (uint64_t offset = definitions[i].has_slow_values ? definitions[i].slowest : 0;
		     offset;) {
			const struct trace_slow *slow = fold_at(fold, offset);

			mark(fold, slow->value);
			offset = slow->next;
		}
	}
}

static void mark_all(struct fold *fold)
{
	const struct trace_fold_state *state = &fold->state;

	mark_frames(fold, state->frames, state->depth);
	mark_frames(fold, state->parked, state->parked_count ? state->parked_capacity : 0);
	mark_slow_calls(fold);
	for (size_t i = 0; i < fold->long_calls.used; i++)
		mark(fold, long_calls_at(fold, i)->value);
	inside_visit_values(fold, mark);
}

void tuples_sweep_if_due(struct fold *fold)
{
	struct fold_tuples *tuples = &fold->tuples;

	if (tuples->added < LEAST_ADDED + tuples->visits / VISITS_PER_ADDED)
		return;
	journal_commit(fold);
	tuples->added = tuples->visits = 0;
	mark_all(fold);
	word_table_clear(&tuples->positions, &fold->host->scratch);
	memset(tuples->first_free, 0, sizeof(tuples->first_free));

	uint32_t kept = 0;

	for (uint32_t position = 1; position <= tuples->slots.count; position++) {
		struct tuple_slot slot = *slot_at(fold, position);

		if (!slot.offset)
			continue;
		slot.key = slot.is_named ? slot.key : 0;
		slot.is_named = false;
		*slot_at(fold, ++kept) = slot;
		file_slot(fold, kept);
	}
	tuples->slots.count = kept;
}

/* ---- The life of a fold ---- */

void tuples_deinit(struct fold *fold)
{
	struct fold_tuples *tuples = &fold->tuples;

	word_table_deinit(&tuples->positions, &fold->host->scratch);
	scratch_array_deinit(&tuples->slots, &fold->host->scratch);
	scratch_array_deinit(&tuples->ballots, &fold->host->scratch);
}

void tuples_begin_thread(struct fold *fold)
{
	tuples_deinit(fold);
	fold->tuples = (struct fold_tuples){ 0 };
	word_table_init(&fold->tuples.positions);
}
