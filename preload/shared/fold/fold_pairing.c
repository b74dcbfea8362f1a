/*
 * Pairs entries with exits by stack pointer and site. Stacks grow down, so an open call whose
 * stack pointer is not above a new event's cannot enclose it, and is parked.
 */
#include "shared/fold/fold_parts.h"
#include <string.h>

/* How far below the top a region's end looks for its begin. */
#define REGION_SEARCH_FRAMES (2 * MAX_CHAIN)

static uint64_t call_pairing(uint64_t tag)
{
	return tag & ~(uint64_t)EVENT_KIND_MASK;
}

/* `caller` is the pairing of the frame below, if that is to be parked next, or else 0. */
static void park_top(struct fold *fold, uint64_t caller)
{
	journal_begin_step(fold);

	const struct trace_frame *frame = frames_top(fold);
	struct call_children children = frame_children(frame, &fold->state.sums);

	frames_pop(fold);

	struct trace_frame *parked = parked_add(fold, frame);

	if (parked) {
		parked->sums.child_ticks = children.ticks;
		parked->sums.child_calls = children.calls;
		if (!(frame->flags & FRAME_RESUMED))
			parked->caller = caller;
	}
	fold->state.sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame->probe] / 2;
}

static inline bool must_park(const struct trace_frame *frame, uint64_t stack, uint64_t pairing)
{
	return frame && frame->pairing != pairing && unlikely(frame->stack <= stack);
}

/* A region pairs by its name, which does not tell one coroutine's from another's. */
static uint64_t parked_caller(const struct fold *fold, uint64_t stack, uint64_t pairing)
{
	uint32_t depth = fold->state.depth;
	const struct trace_frame *below =
		depth > 1 ? frame_in(fold, fold->state.frames, depth - 2) : NULL;

	return must_park(below, stack, pairing) && !(below->flags & FRAME_REGION) ? below->pairing
										  : 0;
}

/* Parks the calls at or below `stack`, stopping at one with this pairing. Returns the top. */
static inline struct trace_frame *park_down_to(struct fold *fold, uint64_t stack, uint64_t pairing)
{
	struct trace_frame *top;

	while (must_park(top = frames_top(fold), stack, pairing))
		park_top(fold, parked_caller(fold, stack, pairing));
	return top;
}

void pairing_unwind(struct fold *fold, uint64_t stack)
{
	park_down_to(fold, stack, 0);
}

/* A call that was ever parked is a child of its own caller, and of none on the stack. */
static void end_suspended(struct fold *fold, const struct trace_frame *frame, uint64_t exit_ticks,
			  struct call_children children)
{
	struct trace_sums *sums = &fold->state.sums;
	uint64_t net_ticks;

	if (count_return(fold, frame, exit_ticks, children, &net_ticks))
		children = (struct call_children){ net_ticks, 1 };
	sums->overhead_ticks_q16 += fold->outer_ticks_q16[frame->probe] / 2;
	sums->probes++;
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
	/* A tail call has only the entry half of a probe. */
	sums->overhead_ticks_q16 += fold->outer_ticks_q16[frame->probe] >> is_tail;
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

	struct fold_site described = fold->host->describe_site(fold, site);

	if (!described.definition)
		return false;
	edge->site_flags = described.flags;
	/* Most calls are leaves, and a path for each would double the tree for nothing. */
	edge->path = is_leaf ? parent : paths_enter(fold, parent, described.definition);
	if (!is_leaf && edge->path)
		quick_learn_edge(fold, parent, site, *edge);
	return true;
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
	uint32_t base_site = fold->host->describe_site(fold, event_site(event.tag)).base_site;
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
		.pairing = region_pairing(
			fold->host->describe_site(fold, event_site(event.tag)).definition),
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
	return (struct entry){
		.pairing = event.tag,
		.stack = event_stack(event.tag),
		.parent = park_down_to(fold, event_stack(event.tag), 0),
	};
}

static void take_notes(const struct fold *fold, struct trace_frame *frame)
{
	const struct trace_fold_state *state = &fold->state;
	uint32_t count = fold->host->reading_count;
	uint32_t all = (1U << count) - 1;

	if (state->pending_mask & PENDING_VALUE) {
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
		fold->has_lost_frames = true;
		count_untimed(fold, frame, CELL_NO_ROOM);
	}
	fold->state.sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame->probe];
}

void pairing_enter(struct fold *fold, struct trace_event event, bool is_leaf)
{
	struct entry entry = place(fold, event);
	uint32_t parent_path = entry.parent ? entry.parent->path : 0;
	struct edge edge;

	if (!entry.pairing || !find_edge(fold, parent_path, event_site(event.tag), is_leaf, &edge))
		return;

	bool migrates = edge.site_flags & SITE_MIGRATES;
	struct trace_frame *pushed = !migrates && (edge.path || is_leaf) ? frames_push(fold) : NULL;
	struct trace_frame frameless;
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

static void count_stray_exit(struct fold *fold, struct trace_event event)
{
	struct trace_frame stray = {
		.pairing = call_pairing(event.tag),
		.start_ticks = event.ticks,
		.site = event_site(event.tag),
	};

	/* Where entries went without frames, their exits say nothing about other threads. */
	if (fold->has_lost_frames || !fold->host->describe_site(fold, stray.site).definition)
		return;
	if (fold->host->on_stray_exit)
		fold->host->on_stray_exit(fold, stray.site);
	journal_begin_step(fold);
	count_loose(fold, &stray, LOOSE_EXIT);
}

static void end_region(struct fold *fold, struct trace_event event)
{
	uint32_t site = event_site(event.tag);
	uint32_t definition = fold->host->describe_site(fold, site).definition;
	uint64_t pairing = region_pairing(definition);
	uint32_t depth = fold->state.depth;

	if (!definition)
		return;
	for (uint32_t above = 0; above < depth && above < REGION_SEARCH_FRAMES; above++) {
		if (frame_in(fold, fold->state.frames, depth - 1 - above)->pairing == pairing) {
			close_top(fold, park_down_to(fold, OUTERMOST_STACK, pairing), event.ticks);
			return;
		}
	}
	if (!close_parked(fold, pairing, event.ticks))
		cells_add(fold, cell_key(0, site, CELL_UNMATCHED_END, 0), 0);
}

static bool site_migrates(struct fold *fold, uint64_t tag)
{
	return fold->host->describe_site(fold, event_site(tag)).flags & SITE_MIGRATES;
}

void pairing_exit(struct fold *fold, struct trace_event event)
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
		const struct trace_frame *frame =
			park_down_to(fold, event_stack(event.tag), pairing);

		if (likely(frame && frame->pairing == pairing)) {
			ends_another = close_top(fold, frame, event.ticks);
		} else if ((frame = close_parked(fold, pairing, event.ticks))) {
			ends_another = frame->flags & FRAME_TAIL;
		} else {
			count_stray_exit(fold, event);
			return;
		}
	}
}
