/*
 * Calls that are open but no longer on the stack. An exception or longjmp left some for good, and
 * others wait in a coroutine. The table is bounded, so that the first kind cannot fill the disk.
 */
#include "shared/fold/fold_parts.h"
#include <string.h>

#define BUCKET_FRAMES 32

static uint32_t bucket_start(uint64_t pairing, uint32_t capacity)
{
	/* Stack addresses differ in their high bits alone, which a product would not spread. */
	uint64_t hash = word_hash(pairing ^ pairing >> (EVENT_STACK_SHIFT + 4));

	return (hash * BUCKET_FRAMES) & (capacity - 1);
}

static uint64_t offset_of(const struct fold *fold, uint32_t index)
{
	return fold->state.parked + index * fold_frame_bytes(fold->host->reading_count);
}

static struct trace_frame *parked_at(const struct fold *fold, uint32_t index)
{
	return fold_at(fold, offset_of(fold, index));
}

/* Doubling splits each bucket in two, so every frame finds a place. */
static bool grow(struct fold *fold)
{
	struct trace_fold_state *state = &fold->state;
	struct store *store = fold->results.store;
	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	uint32_t capacity = state->parked_capacity ? 2 * state->parked_capacity : BUCKET_FRAMES;
	uint64_t table =
		capacity <= TRACE_MAX_PARKED ? store->allocate(store, capacity * frame_bytes) : 0;

	if (!table)
		return false;
	for (uint32_t i = 0; i < state->parked_capacity; i++) {
		const struct trace_frame *frame = parked_at(fold, i);
		uint32_t index = bucket_start(frame->pairing, capacity) + i % BUCKET_FRAMES;

		if (frame->pairing)
			memcpy(frame_in(fold, table, index), frame, frame_bytes);
	}
	state->parked = table;
	state->parked_capacity = capacity;
	return true;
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
			if (grow(fold))
				continue;
			found = survey(fold, start, ANY_PAIRING);
		}
		/* No loose record: those are for calls that may yet return on another thread. */
		count_untimed(fold, parked_at(fold, found.oldest), CELL_UNFINISHED);
		remove_at(fold, found.oldest);
		return found.oldest;
	}
}

struct trace_frame *parked_add(struct fold *fold, const struct trace_frame *frame)
{
	if (!fold->state.parked_capacity && !grow(fold)) {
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

const struct trace_frame *parked_take(struct fold *fold, uint64_t pairing)
{
	struct bucket_survey found = find(fold, pairing);

	return found.matches ? remove_at(fold, found.newest) : NULL;
}

void parked_resume_caller(struct fold *fold, const struct trace_frame *callee,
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

	if (caller->path != callee->parent_path || (top && top->stack <= caller->stack) ||
	    (state->depth == state->frame_capacity && !frames_grow(fold)))
		return;

	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	uint64_t offset = state->frames + state->depth++ * frame_bytes;

	/* A commit here, as in frames_push(), would have a replay end the callee a second time. */
	journal_save_range(fold, offset, frame_bytes);

	struct trace_frame *frame = memcpy(fold_at(fold, offset), caller, frame_bytes);

	frame->flags |= FRAME_RESUMED;
	frame->sums.child_ticks = state->sums.child_ticks - caller->sums.child_ticks - ended.ticks;
	frame->sums.child_calls = state->sums.child_calls - caller->sums.child_calls - ended.calls;
	remove_at(fold, found.newest);
}

void parked_abandon_all(struct fold *fold)
{
	for (uint32_t i = 0; fold->state.parked_count && i < fold->state.parked_capacity; i++) {
		if (!parked_at(fold, i)->pairing)
			continue;
		journal_begin_step(fold);
		count_unfinished(fold, parked_at(fold, i), LOOSE_ENTRY);
		remove_at(fold, i);
	}
}
