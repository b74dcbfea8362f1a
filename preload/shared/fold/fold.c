/*
 * Pairs entries with exits by stack pointer and site, and counts each call in its cells. Stacks
 * grow down, so an open call whose stack pointer is not above a new event's cannot enclose it. Such
 * a call is parked: it was abandoned or it waits in a coroutine, and only its exit can tell which.
 * The exception is a call on a new stack: see "Hops".
 */
#include "shared/fold/budget.h"
#include "shared/fold/cells.h"
#include "shared/fold/costly.h"
#include "shared/fold/history.h"
#include "shared/fold/inside.h"
#include "shared/fold/long_calls.h"
#include "shared/fold/paths.h"
#include "shared/fold/tuples.h"
#include "shared/format/countdown.h"
#include "shared/format/tuple.h"
#include <string.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define always_inline inline __attribute__((always_inline))

/* Above the readings' bits in `pending_mask`. */
#define PENDING_DRAW_SHIFT 24
#define PENDING_STACK (1U << 29)
#define PENDING_LOOK (1U << 30)
#define PENDING_VALUE (1U << 31)

static struct trace_thread *current_thread(const struct fold *fold)
{
	return fold_at(fold, fold->state.thread);
}

static bool thread_has(const struct fold *fold, unsigned flags)
{
	return current_thread(fold)->record.flags & flags;
}

/* What the fold learns of a thread is kept in its record, for whoever carries the fold on. */
static void thread_set(struct fold *fold, enum trace_thread_flags flag, bool is_set)
{
	if (thread_has(fold, flag) == is_set)
		return;
	journal_save_range(fold, fold->state.thread, sizeof(fold->log->undo->words));
	current_thread(fold)->record.flags ^= flag;
}

/* A step takes a microsecond or a few, unless it has to page something in. */
#define STEPS_PER_CLOCK_READING 8
#define QUICK_EVENTS_PER_STEP 64

/* Returns whether the fold is to pause. It never does before a few steps, so that it gets on. */
static bool pause_if_late(struct fold *fold)
{
	if (fold->deadline_ticks == FOLD_NO_DEADLINE ||
	    ++fold->unclocked_steps < STEPS_PER_CLOCK_READING)
		return false;
	fold->unclocked_steps = 0;
	return fold->is_paused = fold->host->read_clock() >= fold->deadline_ticks;
}

/* ---- The stack of open calls. Only reroot() changes a frame that is on it. ---- */

#define FIRST_CAPACITY 32

/* Where a call from one site leads when one path is open. */
struct edge {
	uint32_t path;
	uint8_t site_flags;
};

static inline struct trace_frame *frame_in(const struct fold *fold, uint64_t array, uint32_t index)
{
	return fold_at(fold, array + index * fold_frame_bytes(fold->host->reading_count));
}

static inline struct trace_frame *frame_at(const struct fold *fold, uint32_t index)
{
	return fold_frame(fold, index);
}

static inline unsigned frame_probe(const struct trace_frame *frame)
{
	return frame->probe & SITE_PROBE_MASK;
}

static inline unsigned frame_rarity(const struct trace_frame *frame)
{
	return frame->probe >> FRAME_RARITY_SHIFT;
}

static inline struct trace_frame *frames_top(const struct fold *fold)
{
	return fold->state.depth ? frame_at(fold, fold->state.depth - 1) : NULL;
}

/* The parked frames are a hash table, with buckets of this size. */
#define BUCKET_FRAMES 32

static uint32_t bucket_start(uint64_t pairing, uint32_t capacity)
{
	/* Stack addresses differ in their high bits alone, which a product would not spread. */
	uint64_t hash = word_hash(pairing ^ pairing >> (EVENT_STACK_SHIFT + 4));

	return (hash * BUCKET_FRAMES) & (capacity - 1);
}

/* A larger array than this is backed and filled in pieces. */
#define FRAMES_PER_PIECE 128

/* Doubling splits each bucket in two, so every parked frame finds a place. */
static void copy_piece(struct fold *fold, uint64_t from, uint32_t first, uint32_t old_capacity)
{
	for (uint32_t i = first; i < first + FRAMES_PER_PIECE && i < old_capacity; i++) {
		const struct trace_frame *frame = frame_in(fold, from, i);
		uint32_t index =
			fold->move.is_of_parked
				? bucket_start(frame->pairing, 2 * old_capacity) + i % BUCKET_FRAMES
				: i;

		if (frame->pairing || !fold->move.is_of_parked)
			memcpy(frame_in(fold, fold->move.to, index), frame,
			       fold_frame_bytes(fold->host->reading_count));
	}
}

/*
 * Doubles the stack or the table of parked frames. After a pause, it must be called again before
 * any frame changes. The last commit names the old array, which stays as it is.
 */
static bool grow(struct fold *fold, bool is_of_parked, bool may_pause)
{
	struct fold_move *move = &fold->move;
	struct store *store = fold->results.store;
	uint64_t *array = is_of_parked ? &fold->state.parked : &fold->state.frames;
	uint32_t *capacity =
		is_of_parked ? &fold->state.parked_capacity : &fold->state.frame_capacity;
	const uint32_t new_capacity = *capacity ? 2 * *capacity : FIRST_CAPACITY;
	const size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);

	if (new_capacity > (is_of_parked ? TRACE_MAX_PARKED : TRACE_MAX_DEPTH))
		return false;
	if (!move->to && store->back && new_capacity > FRAMES_PER_PIECE)
		*move = (struct fold_move){ store->allocate_unbacked(new_capacity * frame_bytes), 0,
					    is_of_parked };
	else if (!move->to)
		*move = (struct fold_move){ store->allocate(store, new_capacity * frame_bytes),
					    new_capacity, is_of_parked };
	for (; move->to && move->progress < new_capacity + *capacity;
	     move->progress += FRAMES_PER_PIECE) {
		if (may_pause && pause_if_late(fold))
			return false;
		if (move->progress >= new_capacity)
			copy_piece(fold, *array, move->progress - new_capacity, *capacity);
		else if (!store->back(move->to + move->progress * frame_bytes,
				      FRAMES_PER_PIECE * frame_bytes))
			move->to = 0;
	}
	if (!move->to)
		return false;
	*array = move->to;
	*capacity = new_capacity;
	move->to = 0;
	if (!is_of_parked)
		fold->committed_depth = 0;
	return true;
}

static bool frames_grow(struct fold *fold)
{
	return grow(fold, false, false);
}

static bool parked_grow(struct fold *fold)
{
	_Static_assert(FIRST_CAPACITY % BUCKET_FRAMES == 0, "the table is made of whole buckets");
	return grow(fold, true, false);
}

/* Returns the new top frame for the caller to fill, or NULL. It begins a step. */
static inline struct trace_frame *frames_push(struct fold *fold)
{
	/* That spares the journal the frame, since none that a commit counts on is overwritten. */
	if (fold->state.depth < fold->committed_depth)
		journal_commit(fold);
	if (fold->state.depth == fold->state.frame_capacity && !frames_grow(fold))
		return NULL;
	return frame_at(fold, fold->state.depth++);
}

/* The frame stays readable until the next push. */
static inline void frames_pop(struct fold *fold)
{
	fold->state.depth--;
}

/* Starts the frame of a plain call. `path` is the one that its own children will have. */
static inline void frame_fill(struct trace_frame *frame, struct trace_event entry,
			      struct trace_sums sums, uint32_t parent_path, struct edge edge)
{
	frame->pairing = entry.tag;
	frame->stack = event_stack(entry.tag);
	frame->start_ticks = entry.ticks;
	frame->sums = sums;
	frame->site = event_site(entry.tag);
	frame->parent_path = parent_path;
	frame->path = edge.path;
	frame->chain = 0;
	frame->probe = edge.site_flags & SITE_PROBE_MASK;
	frame->flags = 0;
}

/* The path for the cells of a call that is made with `parent` open, and opens `own`. */
static uint32_t path_around(struct fold *fold, uint32_t parent, uint32_t own, uint32_t site,
			    struct frame_position position)
{
	if (likely(!paths_is_cut(fold, own)))
		return parent;
	return paths_note_cut_entry(fold, parent, fold_definition_at(fold, site), position);
}

#define OUTERMOST_STACK event_stack(UINT64_MAX)
/* Past this, a tail call ends the one before it, and a region's begin gives up the last one. */
#define MAX_CHAIN 256

/* No call has these kind bits. */
static inline uint64_t region_pairing(uint32_t definition)
{
	return (uint64_t)definition << EVENT_KIND_BITS | EVENT_NOTE;
}

/* The `chain` of a region that begins on top of this frame, which may be NULL. */
static inline unsigned region_chain(const struct trace_frame *top)
{
	return top && top->flags & FRAME_REGION ? top->chain + 1 : 0;
}

struct call_children {
	uint64_t ticks;
	uint32_t calls;
};

static inline struct call_children frame_children(const struct trace_frame *frame,
						  const struct trace_sums *now)
{
	return (struct call_children){ now->child_ticks - frame->sums.child_ticks,
				       now->child_calls - frame->sums.child_calls };
}

static always_inline void sums_add_leaves(const struct fold *fold, struct trace_sums *sums,
					  unsigned probe, uint64_t ticks, uint64_t count)
{
	sums->overhead_ticks_q16 += count * fold->outer_ticks_q16[probe];
	sums->child_ticks += count * ticks;
	sums->child_calls += count;
	sums->probes += count;
}

/* Call it as a frame ends, before its net time is taken. */
static inline void sums_add_enclosing(const struct fold *fold, struct trace_sums *sums,
				      struct call_children children)
{
	sums->overhead_ticks_q16 += children.calls ? fold->outer_ticks_q16[OUTER_ENCLOSING] : 0;
}

static inline uint64_t frame_net_ticks(const struct trace_frame *frame,
				       const struct trace_sums *now, uint64_t raw_ticks)
{
	uint64_t overhead_q16 = now->overhead_ticks_q16 - frame->sums.overhead_ticks_q16;
	uint64_t overhead_ticks =
		(overhead_q16 + (1U << (TRACE_FRACTION_BITS - 1))) >> TRACE_FRACTION_BITS;

	return raw_ticks > overhead_ticks ? raw_ticks - overhead_ticks : 0;
}

/* To its parent, a timed call takes the place of its own children. */
static inline void frame_pass_up(const struct trace_frame *frame, struct trace_sums *now,
				 uint64_t net_ticks)
{
	now->child_ticks = frame->sums.child_ticks + net_ticks;
	now->child_calls = frame->sums.child_calls + 1;
}

/* ---- Counting one call, however it ended ---- */

/* Stray exits come with each longjmp to a wrapped setjmp, and need not all be kept. */
#define MAX_LOOSE_WITHOUT_MIGRANTS 1024

static struct fold_call call_of(const struct fold *fold, const struct trace_frame *frame)
{
	return (struct fold_call){
		.start_ticks = frame->start_ticks,
		.value = frame->flags & FRAME_HAS_VALUE ? frame->value : 0,
		.site = frame->site,
		.stack = paths_stack(fold, frame->parent_path),
		.depth = fold->state.depth,
		.rarity = frame_rarity(frame),
		.has_value = frame->flags & FRAME_HAS_VALUE,
	};
}

static bool has_tuple(struct fold *fold, const struct fold_call *call)
{
	return unlikely(call->has_value) && fold_describe(fold, call->site).has_tuples;
}

/* Call it once for each call, before its path is chosen. */
static void offer_tuple(struct fold *fold, const struct fold_call *call)
{
	if (has_tuple(fold, call) && !fold->host->only_reports)
		costly_offer(fold, fold_definition_at(fold, call->site), call->value,
			     call->net_ticks);
}

static void report_call(struct fold *fold, const struct fold_call *call)
{
	if (!fold->host->on_call)
		return;

	struct fold_call whole = *call;

	whole.tuple = has_tuple(fold, call) ? tuples_find(fold, call->value) : NULL;
	fold->host->on_call(fold, &whole);
}

static void count_call_untimed(struct fold *fold, struct fold_call *call, uint32_t path)
{
	if (!cells_add(fold, key_of_call(call, path, call->kind, call->cause), 0))
		fold->state.lost_calls++;
	report_call(fold, call);
}

/* A reader finds the cell of a call with a loose record by that record's path. */
static void count_untimed(struct fold *fold, const struct trace_frame *frame, bool is_loose)
{
	struct fold_call call = call_of(fold, frame);

	call.kind = CELL_UNFINISHED;
	offer_tuple(fold, &call);
	count_call_untimed(fold, &call,
			   is_loose ? cells_uncut_path(fold, &call, frame->parent_path)
				    : cells_path(fold, &call, frame->parent_path));
}

bool fold_keep_loose(struct fold *fold, const struct trace_frame *frame, enum trace_loose_kind kind)
{
	uint32_t limit = fold->has_migrants ? TRACE_MAX_LOOSE : MAX_LOOSE_WITHOUT_MIGRANTS;
	/* What was in flight is always worth some room, since a report names it. */
	uint32_t spare = kind == LOOSE_IN_FLIGHT ? MAX_LOOSE_WITHOUT_MIGRANTS : 0;
	bool has_value = kind == LOOSE_IN_FLIGHT && frame->flags & FRAME_HAS_VALUE;
	struct trace_loose *loose = NULL;

	if (fold->loose_count < limit + spare)
		loose = stream_reserve(&fold->results, RECORD_LOOSE,
				       sizeof(*loose) + has_value * sizeof(*loose->values));
	if (!loose) {
		struct trace_thread *thread = current_thread(fold);

		if (frame->start_ticks > EVENT_SKIPPED &&
		    frame->start_ticks <= thread->loose_cutoff_ticks - 1)
			thread->loose_cutoff_ticks = frame->start_ticks;
		return false;
	}
	fold->loose_count++;
	loose->record.flags = kind;
	loose->record.id = frame->parent_path;
	loose->site = frame->site;
	loose->value_count = has_value;
	if (has_value)
		loose->values[0] = frame->value;

	uint64_t offset = stream_publish(&fold->results, &loose->record);

	journal_save(fold, offset + offsetof(struct trace_loose, pairing), &loose->pairing);
	loose->pairing = frame->pairing;
	loose->ticks = frame->start_ticks;
	return true;
}

static void count_unfinished(struct fold *fold, const struct trace_frame *frame,
			     enum trace_loose_kind kind)
{
	count_untimed(fold, frame, fold_keep_loose(fold, frame, kind));
}

static bool take_readings(const struct fold *fold, const struct trace_frame *frame,
			  uint64_t *differences)
{
	uint32_t count = fold->host->reading_count;
	uint32_t all = (1U << count) - 1;

	if (!(frame->flags & FRAME_HAS_READINGS) || (fold->state.pending_mask & all) != all)
		return false;
	for (uint32_t i = 0; i < count; i++) {
		differences[i] = fold->state.pending_readings[i] - frame->readings[i];
		if ((int64_t)differences[i] < 0)
			return false;
	}
	return differences[count - 1] == 0;
}

static void count_readings(struct fold *fold, const struct fold_call *call, uint32_t path)
{
	if (!call->readings) {
		cells_add(fold, key_of_call(call, path, CELL_SET_ASIDE, 0), call->net_ticks);
		return;
	}
	cells_add(fold, key_of_call(call, path, CELL_COUNTED, 0), call->nested_probes);
	for (uint32_t i = 0; i + 1 < fold->host->reading_count; i++)
		cells_add(fold, key_of_call(call, path, CELL_READING + i, 0), call->readings[i]);
}

static void count_value(struct fold *fold, const struct fold_call *call, uint32_t path)
{
	uint64_t amount = call->value;

	if (has_tuple(fold, call)) {
		const struct trace_tuple *tuple = tuples_find(fold, call->value);
		const struct trace_field *size = tuple ? tuple_first_size(tuple) : NULL;

		if (!size)
			return;
		amount = field_word(size);
	}
	cells_add_signed(fold, key_of_call(call, path, CELL_VALUES, 0), (int64_t)amount);
}

/* Everything about a timed call beyond its duration. */
static void count_details(struct fold *fold, const struct fold_call *call, uint32_t path)
{
	if (call->has_value)
		count_value(fold, call, path);
	if (fold->host->reading_count)
		count_readings(fold, call, path);
	report_call(fold, call);
}

/* Returns false if there was no room. */
static bool count_durations(struct fold *fold, uint32_t path, const struct fold_call *call,
			    struct call_children children)
{
	uint64_t offset = cells_add_call(
		fold, key_of_call(call, path, call->kind, cell_bucket(call->net_ticks)), call);

	if (offset && call->kind == CELL_NET) {
		struct trace_parent_cell *parent = fold_at(fold, offset);

		parent->child_calls += children.calls;
		parent->child_ticks += children.ticks;
		cells_add(fold, key_of_call(call, path, CELL_RAW, cell_bucket(call->raw_ticks)),
			  call->raw_ticks);
	}
	if (call->depth)
		long_calls_note(fold, call);
	return offset;
}

static void count_timed(struct fold *fold, const struct trace_frame *frame,
			const struct fold_call *call, struct call_children children)
{
	uint32_t path = cells_path(fold, call, frame->parent_path);

	if (!count_durations(fold, path, call, children))
		fold->state.lost_calls++;
	else if (unlikely(call->has_value || fold->host->reading_count || fold->host->on_call))
		count_details(fold, call, path);
}

static void describe_inside(const struct fold *fold, const struct trace_frame *frame,
			    struct call_children children, struct fold_call *call)
{
	call->nested_probes = fold->state.sums.probes - frame->sums.probes;
	call->child_calls = children.calls;
	call->child_ticks = children.ticks;
}

static enum trace_cell_kind untimed_kind(const struct trace_frame *frame, uint64_t exit_ticks)
{
	if (frame_probe(frame) == PROBE_SKIPPED)
		return CELL_SKIPPED;
	if (frame->start_ticks <= EVENT_SKIPPED || exit_ticks <= EVENT_SKIPPED)
		return CELL_UNSTAMPED;
	return CELL_BACKWARDS;
}

/* A wait of this part of `long_ticks` is long too, since nothing else could show it. */
#define LONG_WAITS_PER_SPAN 5

/* Ticks less the profiler's time so far. Only differences mean anything. */
static uint64_t net_clock(const struct fold *fold, uint64_t ticks)
{
	return (ticks << TRACE_FRACTION_BITS) - fold->state.sums.overhead_ticks_q16;
}

static uint64_t net_clock_at_entry(const struct trace_frame *frame)
{
	return (frame->start_ticks << TRACE_FRACTION_BITS) - frame->sums.overhead_ticks_q16;
}

static uint64_t net_ticks_between(uint64_t earlier, uint64_t later)
{
	return (int64_t)(later - earlier) > 0 ? (later - earlier) >> TRACE_FRACTION_BITS : 0;
}

/* From this span on, a call is kept like a timed one, even if it was skipped. */
static bool is_long_span(const struct fold *fold, uint64_t ticks)
{
	return fold->long_ticks && ticks >= fold->long_ticks;
}

/*
 * Had this call been skipped, the looks inside it would have shown its span all the same. So only
 * the rest of its time may stand for other calls.
 */
static void count_span(struct fold *fold, const struct trace_frame *frame, struct fold_call *call)
{
	if ((frame->flags & (FRAME_LOOKED | FRAME_RESUMED)) != FRAME_LOOKED || !frame->first_look)
		return;

	uint64_t span = net_ticks_between(frame->first_look, fold->last_look);

	if (is_long_span(fold, span))
		call->rarity = 0;
	if (call->rarity && span)
		cells_add(fold,
			  key_of_call(call, cells_path(fold, call, frame->parent_path), CELL_SPANS,
				      0),
			  span);
}

/* Then its time is that of skipped calls, or else looks would show it even if it were skipped. */
static bool has_looks_inside(const struct fold *fold, const struct trace_frame *frame)
{
	return fold->last_look && net_ticks_between(net_clock_at_entry(frame), fold->last_look);
}

/* Counts a call that returned. Returns whether it was timed, and its net time if so. */
static bool count_return(struct fold *fold, const struct trace_frame *frame, uint64_t exit_ticks,
			 struct call_children children, uint64_t *net_ticks)
{
	struct fold_call call = call_of(fold, frame);

	/* The exit belongs to the first of a chain of tail calls, and so does its value. */
	if (unlikely(fold->state.pending_mask & PENDING_VALUE) && !(frame->flags & FRAME_TAIL)) {
		call.value = has_tuple(fold, &call)
				     ? tuples_join(fold, call.value, fold->state.pending_value)
				     : fold->state.pending_value;
		call.has_value = true;
	}
	if (unlikely(fold->state.pending_mask & PENDING_STACK) && !call.stack)
		call.stack = fold->state.pending_stack;
	if (frame->start_ticks <= EVENT_SKIPPED || exit_ticks < frame->start_ticks) {
		call.kind = untimed_kind(frame, exit_ticks);
		offer_tuple(fold, &call);
		count_call_untimed(fold, &call, cells_path(fold, &call, frame->parent_path));
		return false;
	}

	const struct trace_sums *sums = &fold->state.sums;
	bool is_leaf =
		sums->overhead_ticks_q16 == frame->sums.overhead_ticks_q16 && !children.calls;

	call.raw_ticks = exit_ticks - frame->start_ticks;
	call.net_ticks = frame_net_ticks(frame, sums, call.raw_ticks);
	call.kind = is_leaf ? CELL_LEAF : CELL_NET;
	describe_inside(fold, frame, children, &call);

	uint64_t readings[TRACE_MAX_COUNTERS + 1];

	if (fold->host->reading_count && take_readings(fold, frame, readings))
		call.readings = readings;
	offer_tuple(fold, &call);
	count_span(fold, frame, &call);
	if (fold->host->on_long_call &&
	    call.net_ticks > children.ticks + fold->long_ticks / LONG_WAITS_PER_SPAN &&
	    !has_looks_inside(fold, frame))
		fold->host->on_long_call(fold, call.site, call.net_ticks - children.ticks);
	if (fold->host->only_reports)
		count_details(fold, &call, frame->parent_path);
	else
		count_timed(fold, frame, &call, children);
	*net_ticks = call.net_ticks;
	return true;
}

/* ---- Parked calls. The table is bounded, so that abandoned calls cannot fill the disk. ---- */

static uint64_t offset_of(const struct fold *fold, uint32_t index)
{
	return fold->state.parked + index * fold_frame_bytes(fold->host->reading_count);
}

static struct trace_frame *parked_at(const struct fold *fold, uint32_t index)
{
	return fold_at(fold, offset_of(fold, index));
}

static struct trace_frame *remove_at(struct fold *fold, uint32_t index)
{
	struct trace_frame *frame = parked_at(fold, index);

	journal_save(fold, offset_of(fold, index), &frame->pairing);
	frame->pairing = 0;
	fold->state.parked_count--;
	return frame;
}

struct bucket_survey {
	uint32_t matches;
	uint32_t oldest; /* These two are indices, and mean nothing without a match. */
	uint32_t newest;
};

#define FREE_SLOT 0
#define ANY_PAIRING UINT64_MAX

static struct bucket_survey survey(const struct fold *fold, uint32_t start, uint64_t pairing)
{
	struct bucket_survey found = { 0 };

	for (uint32_t i = start; i < start + BUCKET_FRAMES; i++) {
		const struct trace_frame *frame = parked_at(fold, i);

		if (pairing != ANY_PAIRING && frame->pairing != pairing)
			continue;
		if (!found.matches++)
			found.oldest = found.newest = i;
		if (frame->start_ticks < parked_at(fold, found.oldest)->start_ticks)
			found.oldest = i;
		if (frame->start_ticks >= parked_at(fold, found.newest)->start_ticks)
			found.newest = i;
	}
	return found;
}

/* Returns a free slot. In a full bucket, the oldest call is the likeliest to be dead. */
static uint32_t make_room(struct fold *fold, uint64_t pairing)
{
	for (;;) {
		uint32_t start = bucket_start(pairing, fold->state.parked_capacity);
		struct bucket_survey found = survey(fold, start, FREE_SLOT);

		if (found.matches)
			return found.oldest;
		found = survey(fold, start, pairing);
		/* Growing helps only if it can separate the bucket's frames. */
		if (found.matches < BUCKET_FRAMES / 2) {
			if (parked_grow(fold))
				continue;
			found = survey(fold, start, ANY_PAIRING);
		}
		/* No loose record: those are for calls that may yet return on another thread. */
		count_untimed(fold, parked_at(fold, found.oldest), false);
		remove_at(fold, found.oldest);
		return found.oldest;
	}
}

/* Returns the stored copy; NULL if there was no room and the call has been counted unfinished. */
static struct trace_frame *parked_add(struct fold *fold, const struct trace_frame *frame)
{
	if (!fold->state.parked_capacity && !parked_grow(fold)) {
		count_unfinished(fold, frame, LOOSE_ENTRY);
		return NULL;
	}

	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	uint32_t index = make_room(fold, frame->pairing);

	journal_save_range(fold, offset_of(fold, index), frame_bytes);
	fold->state.parked_count++;
	return memcpy(parked_at(fold, index), frame, frame_bytes);
}

static struct bucket_survey find(const struct fold *fold, uint64_t pairing)
{
	if (!fold->state.parked_count)
		return (struct bucket_survey){ 0 };
	return survey(fold, bucket_start(pairing, fold->state.parked_capacity), pairing);
}

/* Removes and returns the newest frame with this pairing. It stays readable until the next add. */
static const struct trace_frame *parked_take(struct fold *fold, uint64_t pairing)
{
	struct bucket_survey found = find(fold, pairing);

	return found.matches ? remove_at(fold, found.newest) : NULL;
}

/*
 * A parked call has returned, so its caller runs again. Puts that back on the stack, within the
 * same step, and adds `ended` to its children. `callee` may be the frame that was just popped.
 */
static void parked_resume_caller(struct fold *fold, const struct trace_frame *callee,
				 struct call_children ended)
{
	if (!callee->caller)
		return;

	struct trace_fold_state *state = &fold->state;
	struct bucket_survey found = find(fold, callee->caller);

	if (!found.matches)
		return;

	const struct trace_frame *caller = parked_at(fold, found.newest);
	const struct trace_frame *top = frames_top(fold);

	if (caller->path != paths_of_caller(fold, callee->parent_path) ||
	    (top && top->stack <= caller->stack) ||
	    (state->depth == state->frame_capacity && !frames_grow(fold)))
		return;

	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	uint64_t offset = state->frames + state->depth++ * frame_bytes;

	/* A commit here, as in frames_push(), would have a replay end the callee a second time. */
	journal_save_range(fold, offset, frame_bytes);

	struct trace_frame *frame = memcpy(fold_at(fold, offset), caller, frame_bytes);

	path_around(fold, frame->parent_path, frame->path, frame->site,
		    (struct frame_position){ 0, state->depth - 1 });
	frame->flags |= FRAME_RESUMED;
	frame->sums.child_ticks = state->sums.child_ticks - caller->sums.child_ticks - ended.ticks;
	frame->sums.child_calls = state->sums.child_calls - caller->sums.child_calls - ended.calls;
	remove_at(fold, found.newest);
}

/* Returns false if it has paused. */
static bool parked_abandon_all(struct fold *fold)
{
	for (; fold->state.parked_count && fold->next_abandoned < fold->state.parked_capacity;
	     fold->next_abandoned++) {
		if (pause_if_late(fold))
			return false;
		if (!parked_at(fold, fold->next_abandoned)->pairing)
			continue;
		journal_begin_step(fold);
		count_unfinished(fold, parked_at(fold, fold->next_abandoned), LOOSE_ENTRY);
		remove_at(fold, fold->next_abandoned);
	}
	fold->next_abandoned = 0;
	return true;
}

/* ---- Pairing ---- */

/* A leaf's key has the kind 0, which the kind bits of a tag can only turn into multiples of 8. */
#define EDGE_KEY_KIND 7
#define EDGE_FLAGS_SHIFT 32

static always_inline struct edge unpack_edge(uint64_t packed)
{
	return (struct edge){ .path = packed, .site_flags = packed >> EDGE_FLAGS_SHIFT };
}

static void quick_learn_edge(struct fold *fold, uint32_t parent_path, uint32_t site,
			     struct edge edge)
{
	word_table_add(&fold->shortcuts, &fold->host->scratch,
		       cell_key(parent_path, site, EDGE_KEY_KIND, 0),
		       (uint64_t)edge.site_flags << EDGE_FLAGS_SHIFT | edge.path);
}

static bool quick_find_edge(const struct fold *fold, uint32_t parent_path, uint32_t site,
			    struct edge *edge)
{
	*edge = unpack_edge(
		word_table_find(&fold->shortcuts, cell_key(parent_path, site, EDGE_KEY_KIND, 0)));
	return edge->path;
}

/* How far below the top a region's end looks for its begin. */
#define REGION_SEARCH_FRAMES (2 * MAX_CHAIN)

/*
 * A skipped call leaves no event. But when the probe times a call in a thread that skips others, it
 * first looks up the stack, as far as the nearest timed call, and notes each skipped call that it
 * glimpses there. Those get frames, which stay for as long as each look sees the same calls again.
 *
 * A glimpsed frame has the `stack` and `path` of the frame below it, so an entry that comes without
 * a look passes it over. Its `value` holds the net clock at its last glimpse. That needs no
 * journal, since a replay writes the same again.
 */
static bool is_glimpsed(const struct trace_frame *frame)
{
	return frame && unlikely(frame->flags & FRAME_GLIMPSED);
}

static void glimpse_top_again(struct fold *fold, uint64_t look)
{
	struct trace_frame *top = frames_top(fold);

	if (is_glimpsed(top) && (int64_t)(look - top->value) > 0)
		top->value = look;
}

static void end_glimpsed(struct fold *fold)
{
	journal_begin_step(fold);

	const struct trace_frame *frame = frames_top(fold);
	struct fold_call call = { .site = frame->site, .rarity = RARITY_GLIMPSED };

	frames_pop(fold);
	glimpse_top_again(fold, frame->value);
	call.net_ticks = call.raw_ticks =
		net_ticks_between(net_clock_at_entry(frame), frame->value);
	call.start_ticks = frame->start_ticks;
	call.depth = fold->state.depth;
	describe_inside(fold, frame, frame_children(frame, &fold->state.sums), &call);
	if (fold->host->only_reports)
		return;
	call.kind = is_long_span(fold, call.net_ticks) ? CELL_NET : CELL_SPANS;

	uint32_t path = cells_path(fold, &call, frame->parent_path);

	if (call.kind == CELL_NET)
		count_durations(fold, path, &call, (struct call_children){ 0 });
	else
		cells_add(fold, key_of_call(&call, path, CELL_SPANS, 0), call.net_ticks);
}

/* A stack's note has seen to that already, before it took the place of `matched_depth`. */
static void end_unmatched_glimpses(struct fold *fold)
{
	if (fold->state.pending_mask & PENDING_STACK)
		return;
	while (fold->state.depth > fold->state.matched_depth && is_glimpsed(frames_top(fold)))
		end_glimpsed(fold);
}

static uint64_t call_pairing(uint64_t tag)
{
	return tag & ~(uint64_t)EVENT_KIND_MASK;
}

/* `caller` is the pairing of the frame below, if that is to be parked next, or else 0. */
static void park_top(struct fold *fold, uint64_t caller)
{
	if (is_glimpsed(frames_top(fold))) {
		end_glimpsed(fold);
		return;
	}
	journal_begin_step(fold);

	const struct trace_frame *frame = frames_top(fold);
	struct call_children children = frame_children(frame, &fold->state.sums);

	frames_pop(fold);

	struct trace_frame *parked = parked_add(fold, frame);

	if (parked) {
		parked->sums.child_ticks = children.ticks;
		parked->sums.child_calls = children.calls;
		parked->flags &= ~(FRAME_LOOKED | FRAME_HOP);
		if (!(frame->flags & FRAME_RESUMED))
			parked->caller = caller;
	}
	fold->state.sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame_probe(frame)] / 2;
}

static inline bool must_park(const struct trace_frame *frame, uint64_t stack, uint64_t pairing)
{
	return frame && frame->pairing != pairing && unlikely(frame->stack <= stack);
}

/* A region pairs by its name, which does not tell one coroutine's from another's. */
static uint64_t pairing_as_caller(const struct trace_frame *frame)
{
	return frame->flags & (FRAME_REGION | FRAME_GLIMPSED) ? 0 : frame->pairing;
}

static uint64_t parked_caller(const struct fold *fold, uint64_t stack, uint64_t pairing)
{
	uint32_t depth = fold->state.depth;
	const struct trace_frame *below = depth > 1 ? frame_at(fold, depth - 2) : NULL;

	return must_park(below, stack, pairing) ? pairing_as_caller(below) : 0;
}

/*
 * Hops. A call may go on on another stack, as with -fsplit-stack or a signal stack, and where that
 * lies is chance. So an entry on a new stack is taken to be inside the open calls even if its
 * address is higher. But a new coroutine looks the same. If a hop does not return first, all of
 * them are undone, and a thread in which a parked call has returned makes no more.
 */

/* Calls this close together are on one stack. Only the innermost few are compared. */
#define SAME_STACK_BYTES 4096
#define FRAMES_COMPARED 64
/* Few frames are this large, and few stacks smaller. */
#define FAR_BELOW_BYTES 12288

static bool is_hop(const struct fold *fold, uint64_t stack)
{
	const struct trace_thread *thread = current_thread(fold);
	uint32_t depth = fold->state.depth;

	if (likely(!depth || frames_top(fold)->stack > stack) || !thread->own_stack ||
	    stack_is_own(thread, stack) || thread_has(fold, THREAD_HAS_RESUMED))
		return false;
	for (uint32_t above = 0; above < depth && above < FRAMES_COMPARED; above++) {
		uint64_t other = frame_at(fold, depth - 1 - above)->stack;

		if ((other > stack ? other - stack : stack - other) <
		    STACK_DISTANCE(SAME_STACK_BYTES))
			return false;
	}
	return true;
}

/* A step down to another stack cannot be told from a large frame, so this is only a suspicion. */
static bool may_begin_stack(const struct fold *fold, uint32_t index)
{
	const struct trace_thread *thread = current_thread(fold);
	const struct trace_frame *frame = frame_at(fold, index);
	uint64_t below = index ? frame_at(fold, index - 1)->stack : 0;

	return frame->flags & FRAME_HOP ||
	       (below > frame->stack + STACK_DISTANCE(FAR_BELOW_BYTES) && thread->own_stack &&
		!stack_is_own(thread, frame->stack) && !stack_is_own(thread, below));
}

/* Coroutines lie side by side, inside the innermost call on the thread's own stack. */
static uint32_t scheduler_path(const struct fold *fold, uint32_t depth)
{
	for (uint32_t below = 1; below <= depth && below <= FRAMES_COMPARED; below++)
		if (stack_is_own(current_thread(fold), frame_at(fold, depth - below)->stack))
			return frame_at(fold, depth - below)->path;
	return 0;
}

/* Takes each stack from the frame `first` up for a coroutine, and corrects its frames' paths. */
static void reroot(struct fold *fold, uint32_t first)
{
	const size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	const uint32_t root = scheduler_path(fold, first);

	for (uint32_t i = first, floor = first, path = root; i < fold->state.depth; i++) {
		struct trace_frame *frame = frame_at(fold, i);

		if (frame->flags & FRAME_RESUMED)
			path = frame->path;
		if (frame->flags & (FRAME_GLIMPSED | FRAME_RESUMED))
			continue;

		floor = may_begin_stack(fold, i) ? i : floor;

		uint32_t parent_path = may_begin_stack(fold, i) ? root : path;
		uint32_t definition = fold_definition_at(fold, frame->site);

		if (!(path = paths_enter(fold, parent_path, definition)))
			return;
		journal_begin_step(fold);
		journal_save_range(fold, fold->state.frames + i * frame_bytes, sizeof(*frame));
		parent_path = path_around(fold, parent_path, path, frame->site,
					  (struct frame_position){ floor, i });
		frame->parent_path =
			paths_with_stack(fold, parent_path, paths_stack(fold, frame->parent_path));
		frame->path = path;
	}
}

/* Coroutines on ever lower stacks look like a recursion, until they have to be parked. */
static void reroot_false_recursion(struct fold *fold, uint64_t stack, uint64_t pairing)
{
	uint32_t first = fold->state.depth;
	bool is_recursive = false;

	for (uint32_t i = first; i-- && must_park(frame_at(fold, i), stack, pairing);) {
		is_recursive |= paths_is_recursive(fold, frame_at(fold, i));
		if (is_recursive && may_begin_stack(fold, i))
			first = i;
	}
	if (first < fold->state.depth)
		reroot(fold, first);
}

/* Parks the outermost hop, and all that lies inside it. */
static void undo_hops(struct fold *fold)
{
	uint32_t first = 0;

	while (first < fold->state.depth && !(frame_at(fold, first)->flags & FRAME_HOP))
		first++;
	reroot(fold, first);
	while (fold->state.depth > first) {
		uint32_t top = fold->state.depth - 1;
		bool is_first_on_its_stack = frame_at(fold, top)->flags & FRAME_HOP;

		park_top(fold,
			 is_first_on_its_stack ? 0 : pairing_as_caller(frame_at(fold, top - 1)));
	}
	journal_begin_step(fold);
	thread_set(fold, THREAD_MAY_HAVE_HOPS, false);
}

static bool would_park_hop(const struct fold *fold, uint64_t stack, uint64_t pairing)
{
	for (uint32_t i = fold->state.depth; i-- && must_park(frame_at(fold, i), stack, pairing);)
		if (frame_at(fold, i)->flags & FRAME_HOP)
			return true;
	return false;
}

/* Whether the call is open further down, where a hop has kept its exit from reaching it. */
static bool is_beneath_hop(const struct fold *fold, uint64_t pairing)
{
	if (!thread_has(fold, THREAD_MAY_HAVE_HOPS))
		return false;
	for (uint32_t i = fold->state.depth; i--;)
		if (frame_at(fold, i)->pairing == pairing)
			return true;
	return false;
}

/* Parks the calls at or below `stack`, stopping at one with this pairing. Returns the top. */
static inline struct trace_frame *park_down_to(struct fold *fold, uint64_t stack, uint64_t pairing)
{
	struct trace_frame *top;

	if (would_park_hop(fold, stack, pairing))
		undo_hops(fold);
	while (must_park(top = frames_top(fold), stack, pairing))
		park_top(fold, parked_caller(fold, stack, pairing));
	return top;
}

/* The same for an entry or exit. Unlike a jump, it may show that another coroutine now runs. */
static inline struct trace_frame *switch_to(struct fold *fold, uint64_t stack, uint64_t pairing)
{
	struct trace_frame *top = frames_top(fold);

	if (!must_park(top, stack, pairing))
		return top;
	if (would_park_hop(fold, stack, pairing))
		undo_hops(fold);
	reroot_false_recursion(fold, stack, pairing);
	return park_down_to(fold, stack, pairing);
}

static void pairing_unwind(struct fold *fold, uint64_t stack)
{
	const struct trace_frame *top = frames_top(fold);

	if (top && thread_has(fold, THREAD_MAY_HAVE_HOPS) &&
	    top->stack > stack + STACK_DISTANCE(FAR_BELOW_BYTES))
		undo_hops(fold);
	park_down_to(fold, stack, 0);
}

/* A signal handler on a higher stack also suspends calls, but seldom this many. */
#define LEAST_COROUTINE_RETURNS 64

/* A call that was ever parked is a child of its own caller, and of none on the stack. */
static void end_suspended(struct fold *fold, const struct trace_frame *frame, uint64_t exit_ticks,
			  struct call_children children)
{
	struct trace_sums *sums = &fold->state.sums;
	uint64_t net_ticks;

	if (++fold->suspended_returns == LEAST_COROUTINE_RETURNS && !fold->host->only_reports)
		thread_set(fold, THREAD_HAS_COROUTINES, true);
	if (count_return(fold, frame, exit_ticks, children, &net_ticks))
		children = (struct call_children){ net_ticks, 1 };
	sums->overhead_ticks_q16 += fold->outer_ticks_q16[frame_probe(frame)] / 2;
	sums->probes++;
	thread_set(fold, THREAD_HAS_RESUMED, true);
	parked_resume_caller(fold, frame, children);
}

/* Returns whether the call was a tail call, so that its exit ends another as well. */
static inline bool close_top(struct fold *fold, const struct trace_frame *frame,
			     uint64_t exit_ticks)
{
	struct trace_sums *sums = &fold->state.sums;
	bool is_tail = frame->flags & FRAME_TAIL;
	uint64_t net_ticks;

	journal_begin_step(fold);
	frames_pop(fold);
	if (unlikely(frame->flags & FRAME_RESUMED)) {
		end_suspended(fold, frame, exit_ticks, frame_children(frame, sums));
		return is_tail;
	}
	sums_add_enclosing(fold, sums, frame_children(frame, sums));
	if (count_return(fold, frame, exit_ticks, frame_children(frame, sums), &net_ticks))
		frame_pass_up(frame, sums, net_ticks);
	if (unlikely(frame->flags & FRAME_LOOKED) && exit_ticks > EVENT_SKIPPED)
		glimpse_top_again(fold, fold->last_look = net_clock(fold, exit_ticks));
	/* A tail call has only the entry half of a probe. */
	sums->overhead_ticks_q16 += fold->outer_ticks_q16[frame_probe(frame)] >> is_tail;
	sums->probes++;
	return is_tail;
}

static const struct trace_frame *close_parked(struct fold *fold, uint64_t pairing,
					      uint64_t exit_ticks)
{
	journal_begin_step(fold);

	const struct trace_frame *frame = parked_take(fold, pairing);

	if (frame)
		end_suspended(
			fold, frame, exit_ticks,
			(struct call_children){ frame->sums.child_ticks, frame->sums.child_calls });
	return frame;
}

static bool find_edge(struct fold *fold, uint32_t parent, uint32_t site, bool is_leaf,
		      struct edge *edge)
{
	if (quick_find_edge(fold, parent, site, edge))
		return true;

	struct fold_site described = fold_describe(fold, site);

	if (!described.definition)
		return false;
	edge->site_flags = described.flags;
	/* Most calls are leaves, and a path for each would double the tree for nothing. */
	edge->path = is_leaf ? parent : paths_enter(fold, parent, described.definition);
	/* Each entry on a cut path has to be noted, so none may take the quick loop. */
	if (!is_leaf && edge->path && !paths_is_cut(fold, edge->path) &&
	    budget_room(fold) != ROOM_NONE)
		quick_learn_edge(fold, parent, site, *edge);
	return true;
}

/*
 * Calls below the tag's stack pointer have gone, and the glimpses that follow lie inside the
 * innermost one that is left. A region's draw has no stack pointer, and no glimpses.
 */
static void take_draw(struct fold *fold, uint64_t tag)
{
	struct trace_fold_state *state = &fold->state;

	fold->last_look = net_clock(fold, state->pending_value);
	if (event_stack(tag) && !is_hop(fold, event_stack(tag)))
		switch_to(fold, event_stack(tag) - 1, 0);
	state->matched_depth = state->depth;
	while (event_stack(tag) && state->matched_depth &&
	       frame_at(fold, state->matched_depth - 1)->flags & (FRAME_GLIMPSED | FRAME_REGION))
		state->matched_depth--;
	state->pending_mask =
		PENDING_LOOK | (event_site(tag) & (DRAW_RARITY_MASK | DRAW_STANDS_FOR_PLACE))
				       << PENDING_DRAW_SHIFT;

	struct trace_frame *timed =
		state->matched_depth ? frame_at(fold, state->matched_depth - 1) : NULL;

	if (timed && (timed->flags & (FRAME_LOOKED | FRAME_RESUMED)) == FRAME_LOOKED &&
	    !timed->first_look)
		timed->first_look = fold->last_look;
}

/* Regions are not on the machine's stack, so no look sees them. */
static const struct trace_frame *next_unmatched(struct fold *fold)
{
	struct trace_fold_state *state = &fold->state;

	for (; state->matched_depth < state->depth; state->matched_depth++) {
		const struct trace_frame *frame = frame_at(fold, state->matched_depth);

		if (!(frame->flags & FRAME_REGION))
			return frame;
	}
	return NULL;
}

static void take_glimpse(struct fold *fold, uint64_t tag)
{
	struct trace_fold_state *state = &fold->state;
	const struct trace_frame *earlier = next_unmatched(fold);
	/* No exit has this kind. */
	uint64_t pairing = call_pairing(tag) | EVENT_TAIL;
	struct edge edge;

	if (earlier && earlier->pairing == pairing && !(event_kind(tag) & GLIMPSE_IS_NEW)) {
		state->matched_depth++;
		return;
	}
	end_unmatched_glimpses(fold);

	const struct trace_frame *top = frames_top(fold);

	/* The stack does not show whether a tail call was timed. */
	if (top && top->flags & FRAME_TAIL && top->site == event_site(tag) &&
	    top->stack == event_stack(tag))
		return;

	struct trace_frame glimpsed = {
		.pairing = pairing,
		.stack = top ? top->stack : OUTERMOST_STACK,
		.start_ticks = state->pending_value,
		.value = fold->last_look,
		.sums = state->sums,
		.site = event_site(tag),
		.parent_path = frame_own_path(top),
		.path = top ? top->path : 0,
		.flags = FRAME_GLIMPSED,
	};
	struct trace_frame *frame =
		find_edge(fold, glimpsed.parent_path, glimpsed.site, false, &edge) && edge.path
			? frames_push(fold)
			: NULL;

	if (frame) {
		*frame = glimpsed;
		frame->own_path = edge.path;
		frame->parent_path = path_around(fold, glimpsed.parent_path, edge.path, frame->site,
						 (struct frame_position){ 0, state->depth - 1 });
	}
	state->matched_depth = state->depth;
}

/*
 * A function that is dense and must be timed gets a look at only some of its calls. The others are
 * given the path that was last seen for the same site and stack pointer, which seldom differs.
 */
static always_inline uint64_t place_key(uint32_t timed_path, uint64_t tag)
{
	return tag + (uint64_t)timed_path * WORD_HASH_MULTIPLIER ?: 1;
}

static always_inline uint32_t path_at_place(const struct fold *fold, uint32_t timed_path,
					    uint64_t tag)
{
	return word_table_find(&fold->places, place_key(timed_path, tag)) ?: timed_path;
}

/* Each depth of a recursion is another place. With this many, they are learnt afresh. */
#define MAX_PLACES (1 << 16)

static void learn_place(struct fold *fold, uint32_t timed_path, uint64_t tag, uint32_t path)
{
	if (path == path_at_place(fold, timed_path, tag))
		return;
	if (fold->places.count == MAX_PLACES)
		word_table_clear(&fold->places, &fold->host->scratch);
	word_table_set(&fold->places, &fold->host->scratch, place_key(timed_path, tag), path);
}

/* Returns the path of an entry's callers, with the skipped ones where those are known. */
static uint32_t path_of_callers(struct fold *fold, const struct trace_frame *parent, uint64_t tag)
{
	uint32_t pending_mask = fold->state.pending_mask;
	uint32_t timed_path = parent ? parent->path : 0;

	if (likely(!(pending_mask & PENDING_LOOK)))
		return fold->places.count ? path_at_place(fold, timed_path, tag) : timed_path;
	if (pending_mask >> PENDING_DRAW_SHIFT & DRAW_STANDS_FOR_PLACE)
		learn_place(fold, timed_path, tag, frame_own_path(parent));
	return frame_own_path(parent);
}

/* The fields of a new frame that depend on how the call was entered. */
struct entry {
	uint64_t pairing;
	uint64_t stack;
	const struct trace_frame *parent;
	uint16_t chain;
	uint8_t flags;
};

static struct entry place_tail_call(struct fold *fold, struct trace_event event)
{
	uint32_t base_site = fold_describe(fold, event_site(event.tag)).base_site;
	struct entry entry = {
		.pairing = (call_pairing(event.tag) & ~EVENT_SITE_FIELD) |
			   event_tag(0, base_site % TRACE_MAX_SITES, EVENT_ENTER),
		.stack = event_stack(event.tag),
		.flags = FRAME_TAIL,
	};

	entry.parent = park_down_to(fold, entry.stack, entry.pairing);
	if (!entry.parent || entry.parent->pairing != entry.pairing)
		return entry;
	entry.chain = entry.parent->chain + 1;
	if (entry.chain > MAX_CHAIN) {
		/* Its exit has no notes of its own: those waiting are for the new call. */
		uint32_t pending_mask = fold->state.pending_mask;

		journal_begin_step(fold);
		fold->state.pending_mask = 0;
		close_top(fold, entry.parent, event.ticks);
		fold->state.pending_mask = pending_mask;
		entry.parent = frames_top(fold);
		entry.chain = MAX_CHAIN;
	}
	return entry;
}

static struct entry place_region(struct fold *fold, struct trace_event event)
{
	const struct trace_frame *top = frames_top(fold);

	if (region_chain(top) > MAX_CHAIN) {
		park_top(fold, 0);
		top = frames_top(fold);
	}
	return (struct entry){
		.pairing = region_pairing(fold_definition_at(fold, event_site(event.tag))),
		.stack = top ? top->stack : OUTERMOST_STACK,
		.parent = top,
		.chain = region_chain(top),
		.flags = FRAME_REGION,
	};
}

static inline struct entry place(struct fold *fold, struct trace_event event)
{
	if (unlikely(event_kind(event.tag) == EVENT_TAIL))
		return place_tail_call(fold, event);
	if (unlikely(!event_stack(event.tag)))
		return place_region(fold, event);

	struct entry entry = { .pairing = event.tag, .stack = event_stack(event.tag) };

	if (unlikely(is_hop(fold, entry.stack))) {
		journal_begin_step(fold);
		thread_set(fold, THREAD_MAY_HAVE_HOPS, true);
		entry.flags = FRAME_HOP;
		entry.parent = frames_top(fold);
	} else {
		entry.parent = switch_to(fold, entry.stack, 0);
	}
	return entry;
}

static void take_notes(struct fold *fold, struct trace_frame *frame)
{
	const struct trace_fold_state *state = &fold->state;
	uint32_t count = fold->host->reading_count;
	uint32_t all = (1U << count) - 1;

	if (state->pending_mask & PENDING_LOOK) {
		frame->probe |= (state->pending_mask >> PENDING_DRAW_SHIFT & DRAW_RARITY_MASK)
				<< FRAME_RARITY_SHIFT;
		frame->flags |= FRAME_LOOKED;
		frame->first_look = 0;
	}
	/* A signal handler's call may have come between a note and its event. */
	if (state->pending_mask & PENDING_VALUE &&
	    !fold_describe(fold, frame->site).has_no_entry_value) {
		frame->value = state->pending_value;
		frame->flags |= FRAME_HAS_VALUE;
	}
	if (count && (state->pending_mask & all) == all) {
		memcpy(frame->readings, state->pending_readings, count * sizeof(uint64_t));
		frame->flags |= FRAME_HAS_READINGS;
	}
}

/* Counts an entry that gets no frame. */
static void count_frameless(struct fold *fold, const struct trace_frame *frame, bool migrates)
{
	journal_begin_step(fold);
	if (migrates) {
		fold->has_migrants = true;
		count_unfinished(fold, frame, LOOSE_ENTRY);
	} else {
		struct fold_call call = call_of(fold, frame);

		call.kind = CELL_NO_ROOM;
		call.cause = fold->state.depth == TRACE_MAX_DEPTH ? CAUSE_DEPTH : CAUSE_NO_SPACE;
		thread_set(fold, THREAD_LOST_FRAMES, true);
		count_call_untimed(fold, &call, cells_path(fold, &call, frame->parent_path));
	}
	fold->state.sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame_probe(frame)];
}

/* `is_leaf`: the next event is this call's exit. */
static void pairing_enter(struct fold *fold, struct trace_event event, bool is_leaf)
{
	if (unlikely(fold->state.pending_mask & PENDING_LOOK)) {
		end_unmatched_glimpses(fold);
		glimpse_top_again(fold, fold->last_look);
	}

	struct entry entry = place(fold, event);
	uint32_t parent_path = path_of_callers(fold, entry.parent, event.tag);
	struct edge edge;

	if (!entry.pairing || !find_edge(fold, parent_path, event_site(event.tag), is_leaf, &edge))
		return;
	parent_path = path_around(fold, parent_path, edge.path, event_site(event.tag),
				  (struct frame_position){ 0, fold->state.depth });
	/* Any other entry is a signal handler's, which has come between a note and its event. */
	if (unlikely(fold->state.pending_mask & PENDING_STACK) && edge.site_flags & SITE_HAS_STACKS)
		parent_path = paths_with_stack(fold, parent_path, fold->state.pending_stack);

	bool migrates = edge.site_flags & SITE_MIGRATES;
	struct trace_frame *pushed = !migrates && (edge.path || is_leaf) ? frames_push(fold) : NULL;
	struct trace_frame frameless = { 0 };
	struct trace_frame *frame = pushed ? pushed : &frameless;

	frame_fill(frame, event, fold->state.sums, parent_path, edge);
	frame->pairing = entry.pairing;
	frame->stack = entry.stack;
	frame->chain = entry.chain;
	frame->flags = entry.flags;
	if (unlikely(!pushed))
		count_frameless(fold, frame, migrates);
	else if (unlikely(fold->state.pending_mask))
		take_notes(fold, frame);
}

void fold_mark_migrating(struct fold *fold, uint32_t site)
{
	struct fold_site described = fold_describe(fold, site);

	if (!described.definition || described.definition_flags & DEFINITION_RETURNS_TWICE ||
	    (described.flags & SITE_MIGRATES && fold->has_migrants))
		return;
	fold->host->mark_migrating(fold, site);
	fold_forget_sites(fold);
}

/* Unless something else explains it, an exit without an entry ends another thread's call. */
static void count_stray_exit(struct fold *fold, struct trace_event event)
{
	struct trace_frame stray = {
		.pairing = call_pairing(event.tag),
		.start_ticks = event.ticks,
		.site = event_site(event.tag),
	};

	/* Where entries went without frames, their exits say nothing about other threads. */
	if (thread_has(fold, THREAD_LOST_FRAMES) || !fold_definition_at(fold, stray.site))
		return;
	if (fold->host->count_threads && fold->host->count_threads(fold) > 1 &&
	    !thread_has(fold, THREAD_BEGAN_INSIDE_CALLS))
		fold_mark_migrating(fold, stray.site);
	journal_begin_step(fold);
	fold_keep_loose(fold, &stray, LOOSE_EXIT);
}

static void end_region(struct fold *fold, struct trace_event event)
{
	uint32_t site = event_site(event.tag);
	uint32_t definition = fold_definition_at(fold, site);
	uint64_t pairing = region_pairing(definition);
	uint32_t depth = fold->state.depth;

	if (!definition)
		return;
	for (uint32_t above = 0; above < depth && above < REGION_SEARCH_FRAMES; above++) {
		if (frame_at(fold, depth - 1 - above)->pairing != pairing)
			continue;
		/* The region itself is parked if it lies inside a hop that is undone. */
		if (would_park_hop(fold, OUTERMOST_STACK, pairing)) {
			undo_hops(fold);
			if (fold->state.depth < depth - above)
				break;
		}
		close_top(fold, park_down_to(fold, OUTERMOST_STACK, pairing), event.ticks);
		return;
	}
	if (!close_parked(fold, pairing, event.ticks))
		cells_add(fold, cell_key(0, site, CELL_UNMATCHED_END, 0), 0);
}

static bool site_migrates(struct fold *fold, uint64_t tag)
{
	return fold_describe(fold, event_site(tag)).flags & SITE_MIGRATES;
}

static void pairing_exit(struct fold *fold, struct trace_event event)
{
	uint64_t pairing = call_pairing(event.tag);

	if (unlikely(!event_stack(event.tag))) {
		end_region(fold, event);
		return;
	}
	/* This thread's last entry with that pairing may have returned elsewhere long ago. */
	if (unlikely(fold->has_migrants) && site_migrates(fold, event.tag)) {
		count_stray_exit(fold, event);
		return;
	}
	for (bool ends_another = true; ends_another;) {
		const struct trace_frame *frame = switch_to(fold, event_stack(event.tag), pairing);

		if (likely(frame && frame->pairing == pairing)) {
			ends_another = close_top(fold, frame, event.ticks);
		} else if ((frame = close_parked(fold, pairing, event.ticks))) {
			ends_another = frame->flags & FRAME_TAIL;
		} else if (is_beneath_hop(fold, pairing)) {
			undo_hops(fold);
		} else {
			count_stray_exit(fold, event);
			return;
		}
	}
}

/*
 * ---- The quick loop ----
 *
 * Nearly every call is like an earlier one: same path, same site, and a duration for which a cell
 * exists. This loop folds those with its state in registers, and stops at anything else.
 */

static inline bool event_is_leaf(const struct trace_event *event, const struct trace_event *end)
{
	return event + 1 < end && event[1].tag == event->tag + EVENT_EXIT;
}

/* A leaf's shortcut is the offset of its cell, with the site's probe in the spare low bits. */
#define LEAF_PROBE_MASK ((uint64_t)SITE_PROBE_MASK)
#define LEAF_BYTES (2 * sizeof(struct trace_event))

struct quick {
	struct fold *fold;
	char *base;
	struct journal_pen pen;
	struct trace_sums sums;
	uint32_t path;
	uint64_t tag_limit; /* An entry from here up is not inside the top frame. */
};

/* The tag's kind bits are left in, so that anything but an entry finds no shortcut. */
static always_inline uint64_t key_of_entry(uint32_t path, uint64_t tag)
{
	uint64_t site_and_kind = tag & ((1U << EVENT_STACK_SHIFT) - 1);

	return cell_key(path, 0, 0, 0) | site_and_kind << (CELL_SITE_SHIFT - EVENT_KIND_BITS);
}

static always_inline bool is_in_range(const struct trace_cell *cell, uint64_t ticks)
{
	return ticks >= cell->min && ticks <= cell->max;
}

static always_inline struct trace_cell *cell_at(const struct quick *quick, uint64_t offset)
{
	return (struct trace_cell *)(quick->base + offset);
}

static always_inline bool is_of_epoch(const struct quick *quick, uint64_t offset)
{
	return cell_at(quick, offset)->record.id == quick->fold->history.epoch;
}

/* Whether a call of this length changes nothing but the sums of this cell, which may be 0. */
static always_inline bool only_adds(const struct quick *quick, uint64_t offset, uint64_t ticks)
{
	return likely(offset && is_in_range(cell_at(quick, offset), ticks) &&
		      cell_at(quick, offset)->record.flags & CELL_SETTLED &&
		      is_of_epoch(quick, offset));
}

static always_inline void add_pair(struct quick *quick, uint64_t offset, uint64_t count,
				   uint64_t sum)
{
	uint64_t *words = (uint64_t *)(quick->base + offset);

	journal_write(&quick->pen, offset, words);
	words[0] += count;
	words[1] += sum;
}

static always_inline void add_to_cell(struct quick *quick, uint64_t offset, uint64_t count,
				      uint64_t sum)
{
	add_pair(quick, offset + offsetof(struct trace_cell, count), count, sum);
}

/* A missing or backwards stamp gives an absurd duration, and so no shortcut.  */
static always_inline uint64_t find_leaf(const struct quick *quick, uint64_t tag, uint64_t ticks)
{
	uint64_t leaf = word_table_find(&quick->fold->shortcuts,
					key_of_entry(quick->path, tag) | cell_bucket(ticks));

	return only_adds(quick, leaf & ~LEAF_PROBE_MASK, ticks) ? leaf : 0;
}

static always_inline void add_leaves(struct quick *quick, uint64_t leaf, uint64_t ticks,
				     uint64_t count)
{
	add_to_cell(quick, leaf & ~LEAF_PROBE_MASK, count, count * ticks);
	sums_add_leaves(quick->fold, &quick->sums, leaf & LEAF_PROBE_MASK, ticks, count);
}

/* A loop of calls shorter than this is folded fastest. */
#define FOLD_SHORT_TICKS 512
#define FOLD_LANES 2

/* A loop around one short call: count each duration first, and go to its cell only once. */
static __attribute__((noinline)) const struct trace_event *
fold_loop(struct quick *quick, const struct trace_event *event, const struct trace_event *end)
{
	struct {
		uint64_t leaf;
		uint64_t counter;
	} met[JOURNAL_STEP_ENTRIES];
	unsigned met_count = 0;
	uint32_t *repeats = quick->fold->repeats;
	const uint64_t tag = event->tag;

	for (end--; event < end && event->tag == tag && event[1].tag == tag + EVENT_EXIT;
	     event += 2) {
		uint64_t ticks = event[1].ticks - event->ticks;

		if (unlikely(ticks >= FOLD_SHORT_TICKS))
			break;

		/* Neighbours count apart, so that no addition waits for the one before. */
		uint64_t counter =
			ticks * FOLD_LANES + ((uintptr_t)event / LEAF_BYTES % FOLD_LANES);

		if (unlikely(!repeats[counter])) {
			if (met_count == JOURNAL_STEP_ENTRIES ||
			    !(met[met_count].leaf = find_leaf(quick, tag, ticks)))
				break;
			met[met_count++].counter = counter;
		}
		repeats[counter]++;
	}
	for (unsigned i = 0; i < met_count; i++) {
		add_leaves(quick, met[i].leaf, met[i].counter / FOLD_LANES,
			   repeats[met[i].counter]);
		repeats[met[i].counter] = 0;
	}
	return event;
}

static always_inline bool starts_loop(const struct trace_event *event,
				      const struct trace_event *end, uint64_t ticks)
{
	const int ahead = 2 * 4;

	return end - event > ahead && event[ahead].tag == event->tag &&
	       event[2].tag == event->tag && ticks < FOLD_SHORT_TICKS;
}

/* Returns the event after the leaves that were folded, which may be none. */
static always_inline const struct trace_event *
fold_leaf(struct quick *quick, const struct trace_event *event, const struct trace_event *end)
{
	uint64_t ticks = event[1].ticks - event->ticks;

	if (starts_loop(event, end, ticks)) {
		/* Through a copy, so that the original's address is never taken. */
		struct quick lent = *quick;

		event = fold_loop(&lent, event, end);
		*quick = lent;
		return event;
	}

	uint64_t leaf = find_leaf(quick, event->tag, ticks);

	if (!leaf)
		return event;
	add_leaves(quick, leaf, ticks, 1);
	return event + 2;
}

/* A leaf with a value takes three events. An argument's note comes first, and a result's second. */
#define VALUED_LEAF_EVENTS 3

struct valued_leaf {
	const struct trace_event *entry; /* NULL if the events are no such thing */
	const struct trace_event *note;
	uint64_t ticks;
};

static always_inline struct valued_leaf valued_leaf_at(const struct trace_event *event,
						       const struct trace_event *end)
{
	if (end - event < VALUED_LEAF_EVENTS)
		return (struct valued_leaf){ 0 };

	bool is_argument = event_kind(event->tag) == EVENT_NOTE;
	const struct trace_event *entry = event + is_argument;
	const struct trace_event *note = event + !is_argument;

	if ((note->tag & (EVENT_SITE_FIELD | EVENT_KIND_MASK)) != event_note(NOTE_VALUE, 0).tag ||
	    note->ticks == EVENT_UNSTAMPED || event_kind(entry->tag) != EVENT_ENTER ||
	    event[2].tag != entry->tag + EVENT_EXIT)
		return (struct valued_leaf){ 0 };
	return (struct valued_leaf){ entry, note, event[2].ticks - entry->ticks };
}

/* What one leaf after another from the same place need not look up again. */
struct leaf_place {
	uint32_t site;
	uint32_t definition;
	unsigned probe;
	uint32_t parent;
	struct value_span span;
	uint64_t values; /* the offset of their cell */
};

/* Returns false if such leaves are not for this loop. */
static always_inline bool find_leaf_place(const struct quick *quick, uint64_t tag,
					  uint8_t needed_flags, struct leaf_place *place)
{
	struct fold *fold = quick->fold;

	if (tag >= quick->tag_limit)
		return false;

	const struct fold_site site = fold_describe(fold, event_site(tag));

	*place = (struct leaf_place){ .site = event_site(tag),
				      .definition = site.definition,
				      .probe = site.flags & SITE_PROBE_MASK,
				      .parent = path_of_callers(fold, frames_top(fold), tag) };
	return (site.flags & (SITE_MIGRATES | needed_flags)) == needed_flags &&
	       !paths_is_cut(fold, place->parent);
}

static always_inline bool add_leaf_on_path(struct quick *quick, const struct leaf_place *place,
					   uint32_t path, uint64_t ticks)
{
	uint64_t leaf = word_table_find(&quick->fold->index,
					cell_key(path, place->site, CELL_LEAF, cell_bucket(ticks)));

	if (!only_adds(quick, leaf, ticks))
		return false;
	add_leaves(quick, leaf | place->probe, ticks, 1);
	return true;
}

static always_inline bool add_valued_leaf(struct quick *quick, struct leaf_place *place,
					  uint32_t parent, struct valued_leaf call)
{
	int64_t value = (int64_t)event_note_value(*call.note);

	if (!place->span.path || value < place->span.first || value > place->span.last) {
		place->span = paths_find_value(quick->fold, parent, place->definition, value);
		place->values =
			word_table_find(&quick->fold->index,
					cell_key(place->span.path, place->site, CELL_VALUES, 0));
	}
	if (!place->span.path || !place->values || !is_of_epoch(quick, place->values) ||
	    !add_leaf_on_path(quick, place, place->span.path, call.ticks))
		return false;
	add_to_cell(quick, place->values, 1, value);
	cell_widen_signed(cell_at(quick, place->values), value);
	return true;
}

/* Returns the event after the leaves that were folded, which may be none. */
static __attribute__((noinline)) const struct trace_event *
fold_valued_leaves(struct quick *lent, const struct trace_event *event,
		   const struct trace_event *end)
{
	struct quick quick = *lent;
	struct valued_leaf call = valued_leaf_at(event, end);
	struct leaf_place place;

	if (!call.entry || !find_leaf_place(&quick, call.entry->tag, 0, &place))
		return event;
	for (const uint64_t tag = call.entry->tag;
	     call.entry && call.entry->tag == tag && quick.pen.count <= JOURNAL_NEARLY_FULL &&
	     add_valued_leaf(&quick, &place, place.parent, call);)
		call = valued_leaf_at(event += VALUED_LEAF_EVENTS, end);
	*lent = quick;
	return event;
}

/* A stack's note comes before all the rest of a leaf, which need not have a value. */
static always_inline struct valued_leaf stacked_leaf_at(const struct trace_event *event,
							const struct trace_event *end)
{
	if (end - event < VALUED_LEAF_EVENTS || !event_is_note(*event++, NOTE_STACK))
		return (struct valued_leaf){ 0 };
	if (event_kind(event->tag) == EVENT_ENTER && event_is_leaf(event, end))
		return (struct valued_leaf){ event, NULL, event[1].ticks - event->ticks };
	return valued_leaf_at(event, end);
}

/* The same for those. */
static __attribute__((noinline)) const struct trace_event *
fold_stacked_leaves(struct quick *lent, const struct trace_event *event,
		    const struct trace_event *end)
{
	struct quick quick = *lent;
	struct valued_leaf call = stacked_leaf_at(event, end);
	struct leaf_place place;
	uint32_t stack = 0;
	uint32_t path = 0;

	if (!call.entry || !find_leaf_place(&quick, call.entry->tag, SITE_HAS_STACKS, &place))
		return event;
	for (const uint64_t tag = call.entry->tag;
	     call.entry && call.entry->tag == tag && quick.pen.count <= JOURNAL_NEARLY_FULL;
	     call = stacked_leaf_at(event += VALUED_LEAF_EVENTS + !!call.note, end)) {
		const uint64_t noted = event_note_value(*event);

		if (noted % TRACE_MAX_STACKS != stack) {
			stack = noted % TRACE_MAX_STACKS;
			path = paths_find(quick.fold, place.parent, PATH_STACK, stack);
			place.span.path = 0;
		}
		if (!path || !(call.note ? add_valued_leaf(&quick, &place, path, call)
					 : add_leaf_on_path(&quick, &place, path, call.ticks)))
			break;
		quick.sums.overhead_ticks_q16 += Q16(noted >> STACK_NOTE_TICKS_SHIFT);
	}
	*lent = quick;
	return event;
}

static always_inline struct trace_frame *top_frame(const struct quick *quick)
{
	const struct trace_fold_state *state = &quick->fold->state;

	/* There are no readings on this path, so frames are an ordinary array. */
	return state->depth ? (struct trace_frame *)(quick->base + state->frames) + state->depth - 1
			    : NULL;
}

static always_inline void look_at(struct quick *quick, const struct trace_frame *top)
{
	quick->path = top ? top->path : 0;
	quick->tag_limit = top ? top->stack << EVENT_STACK_SHIFT : UINT64_MAX;
}

/* A region pairs by name, and has the stack pointer of whatever encloses it. */
static __attribute__((noinline)) void make_region(struct fold *fold, struct trace_frame *frame)
{
	const struct trace_frame *below = fold->state.depth > 1 ? frame - 1 : NULL;

	frame->pairing = region_pairing(fold_definition_at(fold, frame->site));
	frame->stack = below ? below->stack : OUTERMOST_STACK;
	frame->chain = region_chain(below);
	frame->flags = FRAME_REGION;
}

/* A region's end usually names the site of its begin. */
static always_inline bool is_exit_of(const struct trace_frame *frame, uint64_t tag)
{
	if (likely(!frame->flags))
		return frame->pairing + EVENT_EXIT == tag;
	return frame->flags == FRAME_REGION && event_tag(0, frame->site, EVENT_EXIT) == tag;
}

static always_inline bool fold_entry(struct quick *quick, struct trace_event entry)
{
	struct fold *fold = quick->fold;
	struct trace_fold_state *state = &fold->state;
	struct edge edge = unpack_edge(
		word_table_find(&fold->shortcuts, key_of_entry(quick->path, entry.tag) |
							  cell_key(0, 0, EDGE_KEY_KIND, 0)));

	if (unlikely(!edge.path || edge.site_flags & SITE_MIGRATES ||
		     (!event_stack(entry.tag) && region_chain(top_frame(quick)) > MAX_CHAIN) ||
		     entry.ticks == EVENT_UNSTAMPED || state->depth == state->frame_capacity ||
		     state->depth < fold->committed_depth))
		return false;

	struct trace_frame *frame =
		(struct trace_frame *)(quick->base + state->frames) + state->depth++;

	frame_fill(frame, entry, quick->sums, quick->path, edge);
	if (unlikely(!event_stack(entry.tag)))
		make_region(fold, frame);
	look_at(quick, frame);
	return true;
}

static always_inline bool fold_exit(struct quick *quick, struct trace_event exit)
{
	struct fold *fold = quick->fold;
	const struct trace_frame *frame = top_frame(quick);

	if (unlikely(!frame || !is_exit_of(frame, exit.tag) ||
		     frame->start_ticks <= EVENT_SKIPPED || fold->has_migrants))
		return false;

	struct trace_sums sums = quick->sums;
	struct call_children children = frame_children(frame, &sums);

	sums_add_enclosing(fold, &sums, children);

	uint64_t raw_ticks = exit.ticks - frame->start_ticks;
	uint64_t net_ticks = frame_net_ticks(frame, &sums, raw_ticks);
	uint64_t net = word_table_find(&fold->index, cell_key(frame->parent_path, frame->site,
							      CELL_NET, cell_bucket(net_ticks)));
	uint64_t raw = word_table_find(&fold->index, cell_key(frame->parent_path, frame->site,
							      CELL_RAW, cell_bucket(raw_ticks)));

	if (unlikely(!only_adds(quick, net, net_ticks) || !raw || !is_of_epoch(quick, raw) ||
		     !is_in_range(cell_at(quick, raw), raw_ticks)))
		return false;
	add_to_cell(quick, net, 1, net_ticks);
	add_pair(quick, net + offsetof(struct trace_parent_cell, child_calls), children.calls,
		 children.ticks);
	add_to_cell(quick, raw, 1, raw_ticks);
	quick->sums = sums;
	frame_pass_up(frame, &quick->sums, net_ticks);
	quick->sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame_probe(frame)];
	quick->sums.probes++;
	look_at(quick, --fold->state.depth ? frame - 1 : NULL);
	return true;
}

/* Returns the next event, or this one if it is not for this loop. */
static always_inline const struct trace_event *
fold_step(struct quick *quick, const struct trace_event *event, const struct trace_event *end)
{
	if (event_kind(event->tag) == EVENT_EXIT)
		return event + fold_exit(quick, *event);
	if (unlikely(event_kind(event->tag) == EVENT_NOTE ||
		     (event + 1 < end && event_kind(event[1].tag) == EVENT_NOTE))) {
		struct quick lent = *quick;
		const struct trace_event *next = event_is_note(*event, NOTE_STACK)
							 ? fold_stacked_leaves(&lent, event, end)
							 : fold_valued_leaves(&lent, event, end);

		*quick = lent;
		if (next != event)
			return next;
	}
	if (unlikely(event->tag >= quick->tag_limit))
		return event;
	if (unlikely(quick->fold->places.count))
		quick->path = path_at_place(
			quick->fold, top_frame(quick) ? top_frame(quick)->path : 0, event->tag);
	if (event_is_leaf(event, end))
		return fold_leaf(quick, event, end);
	return event + fold_entry(quick, *event);
}

/* Folds events for as long as each needs only additions. Returns the first that needs more. */
static const struct trace_event *quick_fold(struct fold *fold, const struct trace_event *event,
					    const struct trace_event *end)
{
	struct quick quick = {
		.fold = fold,
		.base = fold_at(fold, 0),
		.pen = journal_pen(fold),
		.sums = fold->state.sums,
	};

	look_at(&quick, top_frame(&quick));
	while (event < end && quick.pen.count <= JOURNAL_NEARLY_FULL) {
		const struct trace_event *next = fold_step(&quick, event, end);

		if (unlikely(next == event))
			break;
		event = next;
	}
	fold->state.undo_count = quick.pen.count;
	fold->state.sums = quick.sums;
	return event;
}

/* Call it after a leaf has been folded in the general way. */
static void quick_learn_leaf(struct fold *fold, const struct trace_event *entry)
{
	const struct trace_frame *top = frames_top(fold);
	uint32_t path = path_of_callers(fold, top, entry->tag);
	uint32_t site = event_site(entry->tag);
	uint64_t ticks = entry[1].ticks - entry->ticks;
	uint64_t key = cell_key(path, site, CELL_LEAF, cell_bucket(ticks));

	if (paths_is_cut(fold, path) || word_table_find(&fold->shortcuts, key))
		return;

	uint8_t flags = fold_describe(fold, site).flags;
	uint64_t offset = word_table_find(&fold->index, key);
	struct trace_cell *cell = fold_at(fold, offset);

	if (!offset || flags & SITE_MIGRATES)
		return;
	/* Most cells of a large program are used once, and a shortcut to each would be wasted. */
	if (cell->record.flags & CELL_SETTLED && cell->count > 1)
		word_table_add(&fold->shortcuts, &fold->host->scratch, key,
			       offset | (flags & SITE_PROBE_MASK));
}

/* ---- The short cut for a host that wants each call and no statistics ---- */

static bool is_timed_leaf(const struct trace_event *event, const struct trace_event *end,
			  uint64_t tag_limit)
{
	return event_kind(event->tag) == EVENT_ENTER && event->tag < tag_limit &&
	       event_is_leaf(event, end) && event->ticks > EVENT_SKIPPED &&
	       event[1].ticks >= event->ticks;
}

/* Shows the host timed leaves for as long as they come. Returns the first other event. */
static const struct trace_event *report_leaves(struct fold *fold, const struct trace_event *event,
					       const struct trace_event *end)
{
	const struct trace_frame *top = frames_top(fold);
	const uint64_t tag_limit = top ? top->stack << EVENT_STACK_SHIFT : UINT64_MAX;
	struct fold_call call = { .depth = fold->state.depth, .kind = CELL_LEAF };
	struct fold_site site = { 0 };

	for (; event < end && is_timed_leaf(event, end, tag_limit); event += 2) {
		if (event_site(event->tag) != call.site)
			site = fold_describe(fold, call.site = event_site(event->tag));
		if (!site.definition || site.flags & SITE_MIGRATES)
			break;
		call.start_ticks = event->ticks;
		call.raw_ticks = call.net_ticks = event[1].ticks - event->ticks;
		fold->host->on_call(fold, &call);
		sums_add_leaves(fold, &fold->state.sums, site.flags & SITE_PROBE_MASK,
				call.net_ticks, 1);
	}
	return event;
}

/* ---- The loop over a segment's events ---- */

/* A trial's result is rough, so this many buckets share a cell. */
#define BUCKETS_PER_STUB_COST 8

static void count_stub_cost(struct fold *fold, uint32_t site, uint64_t cost)
{
	if (fold->host->only_reports || !fold_definition_at(fold, site))
		return;
	cells_add(fold,
		  cell_key(0, site, CELL_STUB_COST, cell_bucket(cost) / BUCKETS_PER_STUB_COST),
		  cost);
}

static void count_skip_note(struct fold *fold, uint32_t site, uint64_t calls)
{
	if (!fold->host->only_reports && fold_definition_at(fold, site))
		cells_add(fold, cell_key(0, site, CELL_SKIP_NOTES, 0), calls);
}

static void take_stack(struct fold *fold, uint64_t value)
{
	struct trace_fold_state *state = &fold->state;

	if (state->pending_mask & PENDING_LOOK)
		end_unmatched_glimpses(fold);
	/* That may commit, so the time is added only now. */
	state->sums.overhead_ticks_q16 += Q16(value >> STACK_NOTE_TICKS_SHIFT);
	state->pending_stack = value % TRACE_MAX_STACKS;
	state->pending_mask |= PENDING_STACK;
}

static void take_note(struct fold *fold, struct trace_event note)
{
	struct trace_fold_state *state = &fold->state;
	unsigned type = event_note_type(note);
	uint64_t value = event_note_value(note);

	if (type == NOTE_OVERHEAD) {
		state->sums.overhead_ticks_q16 += value << TRACE_FRACTION_BITS;
	} else if (type == NOTE_UNWOUND) {
		pairing_unwind(fold, event_stack(event_tag(value, 0, 0)));
	} else if (type == NOTE_LOOK) {
		state->pending_value = value;
	} else if (type == NOTE_DRAW) {
		take_draw(fold, value);
	} else if (type == NOTE_GLIMPSE && state->pending_mask & PENDING_LOOK) {
		take_glimpse(fold, value);
	} else if (type == NOTE_STUB_COST) {
		count_stub_cost(fold, value % TRACE_MAX_SITES, value >> STUB_COST_SHIFT);
	} else if (type == NOTE_SKIPS) {
		count_skip_note(fold, value % TRACE_MAX_SITES, value >> EVENT_SITE_BITS);
	} else if (type == NOTE_STACK) {
		take_stack(fold, value);
	} else if (type == NOTE_VALUE) {
		state->pending_value = value;
		state->pending_mask |= PENDING_VALUE;
	} else if (type == NOTE_TUPLE) {
		state->pending_value = tuples_take_note(fold, value);
		state->pending_mask &= ~PENDING_VALUE;
		state->pending_mask |= state->pending_value ? PENDING_VALUE : 0;
	} else if (type >= NOTE_COUNTER && type - NOTE_COUNTER < fold->host->reading_count) {
		state->pending_readings[type - NOTE_COUNTER] = value;
		state->pending_mask |= 1U << (type - NOTE_COUNTER);
	}
}

static void fold_event(struct fold *fold, struct trace_event event, bool is_leaf_entry)
{
	unsigned kind = event_kind(event.tag);

	if (unlikely(kind == EVENT_NOTE)) {
		if (event.ticks != EVENT_UNSTAMPED)
			take_note(fold, event);
		return;
	}
	if (kind == EVENT_EXIT)
		pairing_exit(fold, event);
	else
		pairing_enter(fold, event, is_leaf_entry);
	fold->state.pending_mask = 0;
}

static void keep_last_stamp(struct fold *fold, const struct trace_event *first,
			    const struct trace_event *end)
{
	while (end-- > first) {
		if (event_kind(end->tag) != EVENT_NOTE && end->tag && end->ticks > EVENT_SKIPPED) {
			fold->last_ticks = end->ticks;
			return;
		}
	}
}

/* Every function has slow calls, and those alone are no reason to give it a path. */
static bool is_leaf_with_stack(const struct trace_event *event, const struct trace_event *end)
{
	return end - event > 2 && event_is_note(event[1], NOTE_STACK) &&
	       event_kind(event->tag) == EVENT_ENTER && event[2].tag == event->tag + EVENT_EXIT;
}

/* Folds one event, or both of a leaf's. Returns the next. */
static const struct trace_event *fold_generally(struct fold *fold, const struct trace_event *event,
						const struct trace_event *end, bool may_be_quick,
						uint32_t *unstamped)
{
	const bool is_leaf =
		may_be_quick && event_kind(event->tag) == EVENT_ENTER && event_is_leaf(event, end);

	*unstamped += event->ticks == EVENT_UNSTAMPED;
	fold_event(fold, *event, is_leaf || (may_be_quick && is_leaf_with_stack(event, end)));
	if (!is_leaf)
		return event + 1;
	fold->state.slot++;
	*unstamped += event[1].ticks == EVENT_UNSTAMPED;
	fold_event(fold, event[1], false);
	quick_learn_leaf(fold, event);
	return event + 2;
}

/* The quick loop stops short of the next sampled exit, and keeps a leaf's two events together. */
static const struct trace_event *quick_end(struct fold *fold, const struct trace_event *events,
					   uint32_t slot, uint32_t end_slot)
{
	uint32_t *sampled = &fold->long_calls.sampled_slot;

	while (*sampled < end_slot &&
	       (*sampled < slot || event_kind(events[*sampled].tag) != EVENT_EXIT))
		*sampled += SAMPLED_SLOT_STRIDE;
	if (*sampled >= end_slot)
		return events + end_slot;
	return events + *sampled -
	       (*sampled > slot && event_is_leaf(events + *sampled - 1, events + end_slot));
}

/* Growing the table from this many eighths full, it hardly ever has to grow within a step. */
#define PARKED_FULL_EIGHTHS 3
/* An event may park this many calls in one go. */
#define PARKED_AT_ONCE 32

/*
 * A jump or an exception may leave any number of calls. Where no other stack comes into it, this
 * parks the top one as the event would, and returns true.
 */
static bool park_one_ahead(struct fold *fold, struct trace_event event)
{
	bool is_note = event_kind(event.tag) == EVENT_NOTE;
	bool is_jump = is_note && event_note_type(event) == NOTE_UNWOUND;
	uint64_t pairing = event_kind(event.tag) == EVENT_EXIT ? call_pairing(event.tag) : 0;
	uint64_t stack =
		event_stack(is_jump ? event_tag(event_note_value(event), 0, 0) : event.tag);

	if (is_note && event_note_type(event) == NOTE_DRAW)
		stack = event_stack(event_note_value(event)) -
			!!event_stack(event_note_value(event));
	else if (is_note ? !is_jump : event_kind(event.tag) == EVENT_TAIL)
		return false;
	if (!must_park(frame_at(fold, fold->state.depth - PARKED_AT_ONCE), stack, pairing) ||
	    !must_park(frames_top(fold), stack, pairing) ||
	    (is_note && event.ticks == EVENT_UNSTAMPED) || thread_has(fold, THREAD_MAY_HAVE_HOPS) ||
	    (pairing && site_migrates(fold, event.tag)) ||
	    (!is_jump && !stack_is_own(current_thread(fold), stack)))
		return false;
	if (!is_jump && !stack_is_own(current_thread(fold), frames_top(fold)->stack))
		return false;
	park_top(fold, parked_caller(fold, stack, pairing));
	return true;
}

/*
 * A fold cannot pause within an event. So what might take long there is done before, where it can.
 * Returns whether that may not be all.
 */
static bool work_ahead(struct fold *fold, struct trace_event event)
{
	const struct trace_fold_state *state = &fold->state;

	if (fold->deadline_ticks == FOLD_NO_DEADLINE)
		return false;
	if (state->depth >= FRAMES_PER_PIECE && state->depth == state->frame_capacity)
		grow(fold, false, true);
	if (!fold->is_paused && state->parked_count >= FRAMES_PER_PIECE &&
	    state->parked_count >= state->parked_capacity / 8 * PARKED_FULL_EIGHTHS)
		grow(fold, true, true);
	return fold->is_paused || (state->depth > PARKED_AT_ONCE && park_one_ahead(fold, event));
}

/* They are read when the note that ends them comes. */
static const struct trace_event *skip_tuple_words(const struct trace_event *event,
						  const struct trace_event *end)
{
	while (event < end && event_is_tuple_word(*event) && event->ticks != EVENT_UNSTAMPED)
		event++;
	return event;
}

/* Returns the number of events that had no stamp. */
static uint32_t fold_epoch(struct fold *fold, const struct trace_event *events,
			   const struct trace_event *event, const struct trace_event *end)
{
	struct trace_fold_state *state = &fold->state;
	const bool may_be_quick = !fold->host->on_call && !fold->host->reading_count;
	const bool may_report = fold->host->only_reports && !fold->host->reading_count;
	uint32_t unstamped = 0;

	while (event < end && !fold->is_paused) {
		const struct trace_event *stop =
			quick_end(fold, events, event - events, end - events);
		bool is_plain = may_be_quick && !state->pending_mask;

		if (is_plain && (event = quick_fold(fold, event, stop)) == end)
			break;
		if (may_report && !state->pending_mask &&
		    (event = report_leaves(fold, event, end)) == end)
			break;
		fold->unclocked_steps += (event - events - state->slot) / QUICK_EVENTS_PER_STEP;
		state->slot = event - events;
		if (pause_if_late(fold))
			break;
		if (!event->tag)
			event++;
		else if (event_is_tuple_word(*event) && event->ticks != EVENT_UNSTAMPED)
			event = skip_tuple_words(event, end);
		else if (state->undo_count > JOURNAL_NEARLY_FULL)
			journal_commit(fold);
		else if (unlikely(long_calls_need_thinning(fold)))
			long_calls_thin(fold);
		else if (likely(!work_ahead(fold, *event)))
			event = fold_generally(fold, event, end, may_be_quick, &unstamped);
	}
	return unstamped;
}

uint32_t fold_events(struct fold *fold, uint64_t sequence, const struct trace_event *events,
		     uint32_t first, uint32_t end_slot)
{
	const struct trace_event *end = events + end_slot;
	uint32_t repeats[FOLD_SHORT_TICKS * FOLD_LANES] = { 0 };
	uint32_t unstamped = 0;

	fold->repeats = repeats;
	fold->is_paused = false;
	if (fold->move.to)
		grow(fold, fold->move.is_of_parked, true);
	/* Others may have given back what they had drawn. */
	if (fold->budget.room != ROOM_AMPLE)
		budget_review(fold);
	fold->state.sequence = sequence;
	fold->state.slot = first;
	fold->long_calls.sampled_slot = long_calls_sampled_slot(sequence, first);
	inside_begin_events(fold, events, end_slot - first);
	for (const struct trace_event *event = events + first; event < end && !fold->is_paused;) {
		const struct trace_event *epoch_end = history_next_epoch(fold, event, end);

		unstamped += fold_epoch(fold, events, event, epoch_end);
		event = epoch_end;
	}
	if (!fold->is_paused)
		fold->state.slot = end_slot;
	keep_last_stamp(fold, events + first, events + fold->state.slot);
	fold->repeats = NULL;
	journal_commit(fold);
	return unstamped;
}

/* ---- The life of a fold: one log, and one thread after another ---- */

static void point_at_results(struct fold *fold)
{
	fold->results.first_block = &current_thread(fold)->results;
	fold->results.last_block = &current_thread(fold)->last_results_block;
	history_enter_epoch(fold, current_thread(fold)->last_ticks);
}

void fold_init(struct fold *fold, const struct fold_host *host, struct trace_log *log)
{
	*fold = (struct fold){
		.host = host,
		.log = log,
		.results.store = host->store,
		.state = log->states[log->commits % 2],
		.noted_overhead_q16 = log->states[log->commits % 2].sums.overhead_ticks_q16,
	};
	word_table_init(&fold->index);
	word_table_init(&fold->shortcuts);
	word_table_init(&fold->places);
	word_table_init(&fold->histories);
	word_table_init(&fold->tuples.positions);
	long_calls_begin_thread(fold);
	if (fold->state.thread)
		point_at_results(fold);
	journal_commit(fold);
}

void fold_deinit(struct fold *fold)
{
	const struct scratch_allocator *scratch = &fold->host->scratch;

	word_table_deinit(&fold->index, scratch);
	word_table_deinit(&fold->shortcuts, scratch);
	word_table_deinit(&fold->places, scratch);
	word_table_deinit(&fold->histories, scratch);
	scratch_array_deinit(&fold->paths, scratch);
	scratch_array_deinit(&fold->definitions, scratch);
	scratch_array_deinit(&fold->long_calls.offsets, scratch);
	scratch_array_deinit(&fold->insides.kept, scratch);
	tuples_deinit(fold);
}

void fold_begin_thread(struct fold *fold, uint64_t thread)
{
	word_table_clear(&fold->index, &fold->host->scratch);
	word_table_clear(&fold->shortcuts, &fold->host->scratch);
	word_table_clear(&fold->places, &fold->host->scratch);
	history_forget(fold);
	fold->paths.count = fold->definitions.count = 0;
	fold->budget = (struct fold_budget){ 0 };
	fold->marked_path = 0;
	fold->thread_has_exited = false;
	fold->loose_count = fold->suspended_returns = 0;
	long_calls_begin_thread(fold);
	inside_begin_thread(fold);
	tuples_begin_thread(fold);
	fold->last_ticks = 0;
	fold->noted_overhead_q16 = fold->state.sums.overhead_ticks_q16;
	fold->state.sums.child_ticks = 0;
	fold->state.pending_mask = 0;
	fold->state.thread = thread;
	point_at_results(fold);
	journal_commit(fold);
}

/* Returns false if it has paused. */
static bool count_skipped_calls(struct fold *fold)
{
	struct trace_log *log = fold->log;

	for (uint64_t i = 0; i < log->countdown_count; i++) {
		uint64_t offset = log->countdowns + i * sizeof(struct trace_countdown);
		struct trace_countdown *countdown = fold_at(fold, offset);
		uint64_t calls = countdown_skipped_calls(countdown->word);

		if (!countdown->site)
			continue;
		if (pause_if_late(fold))
			return false;
		journal_begin_step(fold);
		journal_save(fold, offset, &countdown->word);
		if (calls &&
		    !cells_add_many(fold,
				    cell_key(0, countdown->site % TRACE_MAX_SITES, CELL_SKIPPED, 0),
				    calls))
			fold->state.lost_calls += calls;
		*countdown = (struct trace_countdown){ 0 };
	}
	journal_commit(fold);
	log->countdown_count = 0;
	return true;
}

void fold_end_thread(struct fold *fold)
{
	fold->is_paused = false;
	while (fold->state.depth && !pause_if_late(fold)) {
		journal_begin_step(fold);

		const struct trace_frame *frame = frames_top(fold);

		if (is_glimpsed(frame)) {
			end_glimpsed(fold);
			continue;
		}
		frames_pop(fold);
		count_unfinished(fold, frame,
				 fold->thread_has_exited ? LOOSE_ENTRY : LOOSE_IN_FLIGHT);
	}

	bool is_done = !fold->is_paused && count_skipped_calls(fold) && parked_abandon_all(fold);

	journal_commit(fold);
	if (!is_done)
		return;
	budget_close(fold);
	current_thread(fold)->cost_ticks = fold->state.sums.child_ticks;
	fold->state.thread = 0;
	journal_commit(fold);
}

uint64_t fold_parent_start_ticks(const struct fold *fold)
{
	for (uint32_t i = fold->state.depth; i--;)
		if (frame_at(fold, i)->start_ticks > EVENT_SKIPPED)
			return frame_at(fold, i)->start_ticks;
	return 0;
}

uint32_t fold_parent_site(const struct fold *fold)
{
	const struct trace_frame *top = frames_top(fold);

	return top ? top->site : 0;
}

void fold_forget_sites(struct fold *fold)
{
	word_table_clear(&fold->shortcuts, &fold->host->scratch);
	fold->has_migrants = true;
}

void fold_adopt_state(struct fold *fold, const struct trace_fold_state *state)
{
	fold->state.sums = state->sums;
	fold->noted_overhead_q16 = state->sums.overhead_ticks_q16;
	fold->state.pending_mask = state->pending_mask;
	fold->state.pending_value = state->pending_value;
	fold->state.matched_depth = state->matched_depth;
	fold->last_look = net_clock(fold, state->pending_value);
	memcpy(fold->state.pending_readings, state->pending_readings,
	       sizeof(state->pending_readings));
}

static bool is_sound(struct fold *fold, const struct trace_frame *frame)
{
	return frame->pairing && frame->site < TRACE_MAX_SITES &&
	       (!(frame->flags & FRAME_GLIMPSED) || frame->own_path <= fold->paths.count) &&
	       frame->path <= fold->paths.count && frame->parent_path <= fold->paths.count &&
	       fold_definition_at(fold, frame->site);
}

bool fold_adopt_frame(struct fold *fold, const struct trace_frame *frame, bool parked)
{
	if (!is_sound(fold, frame))
		return false;
	journal_begin_step(fold);
	if (parked) {
		parked_add(fold, frame);
		return true;
	}

	struct trace_frame *top = frames_push(fold);

	if (top)
		memcpy(top, frame, fold_frame_bytes(fold->host->reading_count));
	return top;
}
