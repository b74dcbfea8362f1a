#include "shared/fold/long_calls.h"
#include <string.h>

/* Thinning leaves this many of each kind. */
#define KEPT_CALLS 40
#define KEPT_SUMS 24
/* The next is due when the notes have doubled, so a thread that needs few has few. */
#define FIRST_THINNING 8
/* The exit of a chain of tail calls ends several calls before the next chance to thin. */
#define LAST_THINNING (LONG_CALLS_MOST_NOTES - 4)

/* Draws are rarer than events, and one in this many is sampled. */
#define SAMPLED_DRAW_STRIDE 8

/* ---- The notes. Those in use come first in `offsets`, and the free ones after them. ---- */

static bool add_offset(struct fold *fold, uint64_t offset)
{
	uint64_t *item =
		scratch_array_add(&fold->long_calls.offsets, &fold->host->scratch, sizeof(*item));

	if (item)
		*item = offset;
	return item;
}

static bool add_record(struct fold *fold)
{
	struct trace_record *record =
		stream_reserve(&fold->results, RECORD_LONG_CALL,
			       sizeof(*record) + fold_inner_bytes(fold->host->reading_count));

	return record && add_offset(fold, stream_publish(&fold->results, record) + sizeof(*record));
}

/* The note was free at the last commit, so only its first word needs the journal. */
static struct trace_inner *take_free_note(struct fold *fold)
{
	struct long_calls *notes = &fold->long_calls;

	if (notes->used == LONG_CALLS_MOST_NOTES ||
	    (notes->used == notes->offsets.count && !add_record(fold)))
		return NULL;

	uint64_t offset = ((const uint64_t *)notes->offsets.items)[notes->used++];

	journal_save(fold, offset, fold_at(fold, offset));
	return fold_at(fold, offset);
}

void long_calls_describe(const struct fold *fold, const struct fold_call *call,
			 struct trace_inner *inner)
{
	*inner = (struct trace_inner){
		.start_ticks = call->start_ticks,
		.raw_ticks = call->raw_ticks,
		.net_ticks = call->net_ticks,
		.child_ticks = call->child_ticks,
		.value = call->value,
		.site = call->site,
		.child_calls = call->child_calls,
		.nested_calls = call->nested_probes,
		.flags = (call->has_value ? INNER_HAS_VALUE : 0) |
			 (call->readings ? INNER_HAS_READINGS : 0) |
			 (call->rarity == RARITY_GLIMPSED ? INNER_GLIMPSED : 0),
	};
	if (call->readings)
		memcpy(inner->readings, call->readings,
		       fold->host->reading_count * sizeof(uint64_t));
}

static void turn_into_sum(struct trace_inner *inner, uint64_t calls, uint32_t samples)
{
	uint64_t self_ticks =
		inner->net_ticks > inner->child_ticks ? inner->net_ticks - inner->child_ticks : 0;

	*inner = (struct trace_inner){
		.start_ticks = inner->start_ticks,
		.self_ticks = calls * self_ticks,
		.calls = calls,
		.site = inner->site,
		.samples = samples,
		.flags = INNER_SUM,
	};
}

/* The number of calls that a short one stands for; 0 unless it is sampled. */
static uint64_t sample_weight(const struct fold *fold, const struct fold_call *call)
{
	if (call->rarity == RARITY_GLIMPSED)
		return 0;
	if (call->rarity)
		return word_hash(call->start_ticks) % SAMPLED_DRAW_STRIDE
			       ? 0
			       : (uint64_t)SAMPLED_DRAW_STRIDE << call->rarity;
	return fold->state.slot == fold->long_calls.sampled_slot ? SAMPLED_SLOT_STRIDE : 0;
}

/*
 * A note costs more than a probe, and every call around a long one is long too. Where so many come
 * within so many times `long_ticks`, the bar is doubled. It cannot come down again, since the quick
 * loop has taken over the calls below it.
 */
#define WINDOW_CALLS 1024
#define WINDOW_SPANS 32
#define MOST_DOUBLINGS 3

static void mind_the_cost(struct fold *fold, uint64_t now_ticks)
{
	struct long_calls *notes = &fold->long_calls;

	if (!notes->window_calls++)
		notes->window_start_ticks = now_ticks;
	if (notes->window_calls < WINDOW_CALLS)
		return;
	notes->window_calls = 0;
	notes->doublings += notes->doublings < MOST_DOUBLINGS &&
			    now_ticks - notes->window_start_ticks < WINDOW_SPANS * fold->long_ticks;
}

void long_calls_note(struct fold *fold, const struct fold_call *call)
{
	bool is_long = long_calls_include(fold, call->depth, call->net_ticks);
	uint64_t weight = is_long ? 1 : sample_weight(fold, call);
	struct trace_inner *inner = weight && fold->long_ticks ? take_free_note(fold) : NULL;

	if (!inner)
		return;
	long_calls_describe(fold, call, inner);
	if (is_long)
		mind_the_cost(fold, call->start_ticks + call->raw_ticks);
	else
		turn_into_sum(inner, weight, 1);
}

void long_calls_begin_thread(struct fold *fold)
{
	fold->long_calls = (struct long_calls){ .offsets = fold->long_calls.offsets,
						.thinned_at = FIRST_THINNING };
	fold->long_calls.offsets.count = 0;
}

bool long_calls_recall(struct fold *fold, uint64_t offset)
{
	struct long_calls *notes = &fold->long_calls;
	uint64_t note = offset + sizeof(struct trace_record);

	if (!add_offset(fold, note))
		return false;
	if (((const struct trace_inner *)fold_at(fold, note))->start_ticks) {
		uint64_t *offsets = notes->offsets.items;

		offsets[notes->offsets.count - 1] = offsets[notes->used];
		offsets[notes->used++] = note;
	}
	return true;
}

void long_calls_adopt(struct fold *fold, const struct trace_inner *inner)
{
	journal_begin_step(fold);

	struct trace_inner *copy = take_free_note(fold);

	if (copy)
		memcpy(copy, inner, fold_inner_bytes(fold->host->reading_count));
}

/*
 * ---- Thinning ----
 *
 * A note's level is the number of open calls that it lies inside. Each level gets an equal part of
 * the room, so that a busy request cannot push out what its server's loop has noted. A call is no
 * shorter than those inside it, so the longest ones come with their ancestors.
 */

struct ranked {
	uint64_t order; /* within a level, the highest comes first */
	uint64_t offset;
	uint32_t level;
};

struct ranking {
	struct ranked items[LONG_CALLS_MOST_NOTES];
	unsigned count;
};

static uint32_t level_of(const struct fold *fold, uint64_t start_ticks)
{
	uint32_t low = 0;

	for (uint32_t high = fold->state.depth; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (fold_frame(fold, middle)->start_ticks <= start_ticks)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool comes_before(const struct ranked *left, const struct ranked *right)
{
	return left->level != right->level ? left->level < right->level
					   : left->order > right->order;
}

/* Shell's sort, with Knuth's gaps. The preload has no qsort(). */
#define WIDEST_GAP 13

static void sort(struct ranking *ranking)
{
	struct ranked *items = ranking->items;

	for (unsigned gap = WIDEST_GAP; gap; gap /= 3) {
		for (unsigned i = gap; i < ranking->count; i++) {
			struct ranked item = items[i];
			unsigned at = i;

			for (; at >= gap && comes_before(&item, &items[at - gap]); at -= gap)
				items[at] = items[at - gap];
			items[at] = item;
		}
	}
}

/* Leaves the first few of each level, up to `room` in all, and adds the others to `rest`. */
static void keep_highest(struct ranking *ranking, unsigned room, struct ranking *rest)
{
	uint8_t ranks[LONG_CALLS_MOST_NOTES];
	uint8_t with_rank[LONG_CALLS_MOST_NOTES + 1] = { 0 };
	unsigned count = ranking->count;
	unsigned last_rank = 0;

	sort(ranking);
	for (unsigned i = 0; i < count; i++) {
		bool follows = i && ranking->items[i].level == ranking->items[i - 1].level;

		with_rank[ranks[i] = follows ? ranks[i - 1] + 1 : 0]++;
	}
	for (; last_rank < count && with_rank[last_rank] <= room; last_rank++)
		room -= with_rank[last_rank];
	ranking->count = 0;
	for (unsigned i = 0; i < count; i++) {
		bool takes_spare_room = ranks[i] == last_rank && room;
		struct ranking *to = ranks[i] < last_rank || takes_spare_room ? ranking : rest;

		room -= takes_spare_room;
		to->items[to->count++] = ranking->items[i];
	}
}

/* Within the current step. */
static struct trace_inner *change(struct fold *fold, const struct ranked *note)
{
	journal_save_range(fold, note->offset, sizeof(struct trace_inner));
	return fold_at(fold, note->offset);
}

static void discard(struct fold *fold, const struct ranked *note)
{
	struct trace_inner *inner = fold_at(fold, note->offset);

	journal_save(fold, note->offset, &inner->start_ticks);
	inner->start_ticks = 0;
}

/* Adds the note to the sum of its function and level, or makes it that sum. */
static void add_to_sums(struct fold *fold, struct ranking *sums, struct ranked note)
{
	struct trace_inner added = *(const struct trace_inner *)fold_at(fold, note.offset);
	struct ranked *sum = sums->items;

	journal_begin_step(fold);
	/* Draws already stand for the skipped calls. */
	if (added.flags & INNER_GLIMPSED) {
		discard(fold, &note);
		return;
	}
	if (!(added.flags & INNER_SUM))
		turn_into_sum(&added, 1, 0);
	/* What was counted stays apart from what was sampled. */
	note.order = 2ULL * fold_definition_at(fold, added.site) + !added.samples;
	sums->items[sums->count] = note;
	while (sum->order != note.order || sum->level != note.level)
		sum++;

	struct trace_inner *total = change(fold, sum);

	if (sum == &sums->items[sums->count]) {
		*total = added;
		sums->count++;
		return;
	}
	total->calls += added.calls;
	total->self_ticks += added.self_ticks;
	total->samples += added.samples;
	discard(fold, &note);
}

static void list_as_used(struct long_calls *notes, const struct ranking *ranking)
{
	for (unsigned i = 0; i < ranking->count; i++)
		((uint64_t *)notes->offsets.items)[notes->used++] = ranking->items[i].offset;
}

void long_calls_thin(struct fold *fold)
{
	struct long_calls *notes = &fold->long_calls;
	uint64_t *offsets = notes->offsets.items;
	const unsigned count = notes->used;
	uint64_t all[LONG_CALLS_MOST_NOTES];
	struct ranking calls, sums, rest;

	calls.count = sums.count = rest.count = 0;
	for (unsigned i = 0; i < count; i++) {
		const struct trace_inner *inner = fold_at(fold, all[i] = offsets[i]);
		struct ranked note = { inner->raw_ticks, all[i],
				       level_of(fold, inner->start_ticks) };

		if (!note.level)
			rest.items[rest.count++] = note;
		else if (inner->flags & INNER_SUM)
			add_to_sums(fold, &sums, note);
		else
			calls.items[calls.count++] = note;
	}

	unsigned outside = rest.count;

	keep_highest(&calls, KEPT_CALLS, &rest);
	while (rest.count > outside)
		add_to_sums(fold, &sums, rest.items[--rest.count]);
	for (unsigned i = 0; i < sums.count; i++)
		sums.items[i].order =
			((const struct trace_inner *)fold_at(fold, sums.items[i].offset))
				->self_ticks;
	keep_highest(&sums, KEPT_SUMS, &rest);
	for (unsigned i = 0; i < rest.count; i++) {
		journal_begin_step(fold);
		discard(fold, &rest.items[i]);
	}
	/* Only now may the discarded notes be written over. */
	journal_commit(fold);

	notes->used = 0;
	list_as_used(notes, &calls);
	list_as_used(notes, &sums);
	for (unsigned i = 0, next = notes->used; i < count; i++)
		if (!((const struct trace_inner *)fold_at(fold, all[i]))->start_ticks)
			offsets[next++] = all[i];
	notes->thinned_at = 2 * notes->used + FIRST_THINNING;
	if (notes->thinned_at > LAST_THINNING)
		notes->thinned_at = LAST_THINNING;
}
