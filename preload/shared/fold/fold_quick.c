/*
 * Nearly every call is like an earlier one: same path, same site, and a duration for which a cell
 * exists. This loop folds those with its state in registers, and stops at anything else.
 */
#include "shared/fold/fold_parts.h"

/* A leaf's shortcut is the offset of its cell, with the site's probe in the spare low bits. */
#define LEAF_PROBE_MASK ((uint64_t)SITE_PROBE_MASK)
/* A leaf's key has the kind 0, which the kind bits of a tag can only turn into multiples of 8. */
#define EDGE_KEY_KIND 7
#define EDGE_FLAGS_SHIFT 32

#define LEAF_BYTES (2 * sizeof(struct trace_event))

#define always_inline inline __attribute__((always_inline))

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

/* Whether a call of this length changes nothing but the sums of this cell, which may be 0. */
static always_inline bool only_adds(const struct quick *quick, uint64_t offset, uint64_t ticks)
{
	return likely(offset && is_in_range(cell_at(quick, offset), ticks) &&
		      cell_at(quick, offset)->record.flags & CELL_SETTLED);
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

/* A missing or backwards stamp gives an absurd duration, and so no shortcut. A skip gives 0. */
static always_inline uint64_t find_leaf(const struct quick *quick, uint64_t tag, uint64_t ticks)
{
	uint64_t leaf = word_table_find(&quick->fold->shortcuts,
					key_of_entry(quick->path, tag) | cell_bucket(ticks));

	return only_adds(quick, leaf & ~LEAF_PROBE_MASK, ticks) ? leaf : 0;
}

static always_inline void add_leaves(struct quick *quick, uint64_t leaf, uint64_t ticks,
				     uint64_t count)
{
	unsigned probe = leaf & LEAF_PROBE_MASK;

	add_to_cell(quick, leaf & ~LEAF_PROBE_MASK, count, count * ticks);
	quick->sums.overhead_ticks_q16 += count * quick->fold->outer_ticks_q16[probe];
	quick->sums.child_ticks += count * ticks;
	quick->sums.child_calls += probe == PROBE_SKIPPED ? 0 : count;
	quick->sums.probes += count;
}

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
	/* Runs of skipped calls are short, and a second lane would cost more than it saves. */
	const uint64_t lane_mask = event->ticks == EVENT_SKIPPED ? 0 : FOLD_LANES - 1;

	for (end--; event < end && event->tag == tag && event[1].tag == tag + EVENT_EXIT;
	     event += 2) {
		uint64_t ticks = event[1].ticks - event->ticks;

		if (unlikely(ticks >= FOLD_SHORT_TICKS))
			break;

		/* Neighbours count apart, so that no addition waits for the one before. */
		uint64_t counter = ticks * FOLD_LANES + ((uintptr_t)event / LEAF_BYTES & lane_mask);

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

static always_inline struct edge unpack_edge(uint64_t packed)
{
	return (struct edge){ .path = packed, .site_flags = packed >> EDGE_FLAGS_SHIFT };
}

/* A region pairs by name, and has the stack pointer of whatever encloses it. */
static __attribute__((noinline)) void make_region(struct fold *fold, struct trace_frame *frame)
{
	const struct trace_frame *below = fold->state.depth > 1 ? frame - 1 : NULL;

	frame->pairing = region_pairing(fold->host->describe_site(fold, frame->site).definition);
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

	if (unlikely(!only_adds(quick, net, net_ticks) || !raw ||
		     !is_in_range(cell_at(quick, raw), raw_ticks)))
		return false;
	add_to_cell(quick, net, 1, net_ticks);
	add_pair(quick, net + offsetof(struct trace_parent_cell, child_calls), children.calls,
		 children.ticks);
	add_to_cell(quick, raw, 1, raw_ticks);
	quick->sums = sums;
	frame_pass_up(frame, &quick->sums, net_ticks);
	quick->sums.overhead_ticks_q16 += fold->outer_ticks_q16[frame->probe];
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
	if (unlikely(event->tag >= quick->tag_limit))
		return event;
	if (event_is_leaf(event, end))
		return fold_leaf(quick, event, end);
	return event + fold_entry(quick, *event);
}

const struct trace_event *quick_fold(struct fold *fold, const struct trace_event *event,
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

void quick_learn_leaf(struct fold *fold, const struct trace_event *entry)
{
	const struct trace_frame *top = frames_top(fold);
	uint32_t path = top ? top->path : 0;
	uint32_t site = event_site(entry->tag);
	uint64_t ticks = entry[1].ticks - entry->ticks;
	uint64_t key = cell_key(path, site, CELL_LEAF, cell_bucket(ticks));

	if (word_table_find(&fold->shortcuts, key))
		return;

	uint8_t flags = fold->host->describe_site(fold, site).flags;
	unsigned probe = flags & SITE_PROBE_MASK;
	bool is_skipped = probe == PROBE_SKIPPED;
	uint64_t offset = word_table_find(&fold->index,
					  is_skipped ? cell_key(path, site, CELL_SKIPPED, 0) : key);
	struct trace_cell *cell = fold_at(fold, offset);

	if (!offset || flags & SITE_MIGRATES || (is_skipped && ticks))
		return;
	if (is_skipped)
		cell->record.flags |= CELL_SETTLED;
	/* Most cells of a large program are used once, and a shortcut to each would be wasted. */
	if (cell->record.flags & CELL_SETTLED && cell->count > 1)
		word_table_add(&fold->shortcuts, &fold->host->scratch, key, offset | probe);
}

void quick_learn_edge(struct fold *fold, uint32_t parent_path, uint32_t site, struct edge edge)
{
	word_table_add(&fold->shortcuts, &fold->host->scratch,
		       cell_key(parent_path, site, EDGE_KEY_KIND, 0),
		       (uint64_t)edge.site_flags << EDGE_FLAGS_SHIFT | edge.path);
}

bool quick_find_edge(const struct fold *fold, uint32_t parent_path, uint32_t site,
		     struct edge *edge)
{
	*edge = unpack_edge(
		word_table_find(&fold->shortcuts, cell_key(parent_path, site, EDGE_KEY_KIND, 0)));
	return edge->path;
}
