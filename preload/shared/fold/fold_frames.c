/* The stack of open calls. A frame never changes between its push and its pop. */
#include "shared/fold/fold_parts.h"
#include <string.h>

#define FIRST_CAPACITY 32

bool frames_grow(struct fold *fold)
{
	struct trace_fold_state *state = &fold->state;
	struct store *store = fold->results.store;
	size_t frame_bytes = fold_frame_bytes(fold->host->reading_count);
	uint32_t capacity = state->frame_capacity ? 2 * state->frame_capacity : FIRST_CAPACITY;

	if (capacity > TRACE_MAX_DEPTH)
		return false;

	/* The last commit names the old array, which stays as it is. */
	uint64_t frames = store->allocate(store, capacity * frame_bytes);

	if (!frames)
		return false;
	memcpy(fold_at(fold, frames), fold_at(fold, state->frames), state->depth * frame_bytes);
	state->frames = frames;
	state->frame_capacity = capacity;
	fold->committed_depth = 0;
	return true;
}

static bool is_sound(struct fold *fold, const struct trace_frame *frame)
{
	return frame->pairing && frame->site < TRACE_MAX_SITES && frame->probe < PROBE_COUNT &&
	       frame->path <= fold->paths.count && frame->parent_path <= fold->paths.count &&
	       fold->host->describe_site(fold, frame->site).definition;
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
