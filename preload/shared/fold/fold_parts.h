/*
 * What the files of the fold share.
 *
 * The fold advances in steps, each of which counts or moves one call. A commit may fall before any
 * step, even within one event: replaying that event then simply takes its remaining steps.
 */
#ifndef TSCPROF_SHARED_FOLD_FOLD_PARTS_H
#define TSCPROF_SHARED_FOLD_FOLD_PARTS_H

#include "shared/fold/fold.h"
#include "shared/format/event.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define PENDING_VALUE (1U << 31)

/* ---- fold_journal.c ---- */

/* No step makes more journal entries than this. */
#define JOURNAL_STEP_ENTRIES 48
#define JOURNAL_NEARLY_FULL (TRACE_UNDO_ENTRIES - JOURNAL_STEP_ENTRIES)

void journal_commit(struct fold *fold);
void journal_save_range(struct fold *fold, uint64_t offset, size_t bytes);

static inline void journal_begin_step(struct fold *fold)
{
	if (fold->state.undo_count > JOURNAL_NEARLY_FULL)
		journal_commit(fold);
}

/* The journal's end, in a form that a loop can keep in registers. */
struct journal_pen {
	struct trace_undo *entries;
	uint32_t *shown_count;
	uint32_t count;
};

static inline struct journal_pen journal_pen(const struct fold *fold)
{
	struct trace_log *log = fold->log;

	return (struct journal_pen){ log->undo, &log->states[log->commits % 2].undo_count,
				     fold->state.undo_count };
}

/* Call it before changing the two words at `offset`, which `words` points to. */
static inline void journal_write(struct journal_pen *pen, uint64_t offset, const uint64_t *words)
{
	pen->entries[pen->count++] = (struct trace_undo){ offset, { words[0], words[1] } };
	/* Pairs with the reader's undo: the entry is whole, then counted, then the words change. */
	__atomic_store_n(pen->shown_count, pen->count, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void journal_save(struct fold *fold, uint64_t offset, const uint64_t *words)
{
	struct journal_pen pen = journal_pen(fold);

	journal_write(&pen, offset, words);
	fold->state.undo_count = pen.count;
}

static inline void *fold_at(const struct fold *fold, uint64_t offset)
{
	return store_at(fold->results.store, offset);
}

/* ---- fold_index.c ---- */

/* Things in the index that are not cells. */
enum index_space {
	INDEX_PATH,
	INDEX_DEFINITION,
	INDEX_VALUE,
};

/* What the fold keeps about a function for the current thread. */
struct fold_definition {
	uint64_t slowest;	   /* offset of the first of its slow records */
	uint64_t slow_floor_ticks; /* A call must exceed this once the list is full. */
	uint32_t slow_count;
	uint32_t value_count;
};

uint64_t index_key(enum index_space space, uint64_t owner, uint64_t subject);

/* Returns NULL without memory. The pointer lasts until the next call. */
struct fold_definition *index_definition(struct fold *fold, uint32_t definition);

/* ---- fold_paths.c. Both return 0 if there is no room. ---- */

uint32_t paths_enter(struct fold *fold, uint32_t parent, uint32_t definition);
uint32_t paths_for_value(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t value);

/* Where a call from one site leads when one path is open. */
struct edge {
	uint32_t path;
	uint8_t site_flags;
};

/* ---- fold_quick.c: the commonest events, once the shortcuts for them are known ---- */

/* Folds events for as long as each needs only additions. Returns the first that needs more. */
const struct trace_event *quick_fold(struct fold *fold, const struct trace_event *event,
				     const struct trace_event *end);

/* Call these after a leaf, or the entry of any other call, has been folded in the general way. */
void quick_learn_leaf(struct fold *fold, const struct trace_event *entry);
void quick_learn_edge(struct fold *fold, uint32_t parent_path, uint32_t site, struct edge edge);
bool quick_find_edge(const struct fold *fold, uint32_t parent_path, uint32_t site,
		     struct edge *edge);

static inline bool event_is_leaf(const struct trace_event *event, const struct trace_event *end)
{
	return event + 1 < end && event[1].tag == event->tag + EVENT_EXIT;
}

/* ---- fold_listing.c ---- */

/* Shows the host timed leaves for as long as they come. Returns the first other event. */
const struct trace_event *report_leaves(struct fold *fold, const struct trace_event *event,
					const struct trace_event *end);

/* ---- fold_cells.c ---- */

/* In a cell's record: no call within its range can enter the list of the slowest any more. */
#define CELL_SETTLED 1

/* These return the cell's offset, or 0 if there is no room. */
uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount);
uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount);
uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call);

/* ---- fold_slowest.c ---- */

/* Returns the time that a call of this function must now exceed to be kept. */
uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call);

/* ---- fold_frames.c ---- */

static inline struct trace_frame *frame_in(const struct fold *fold, uint64_t array, uint32_t index)
{
	return fold_at(fold, array + index * fold_frame_bytes(fold->host->reading_count));
}

static inline struct trace_frame *frames_top(const struct fold *fold)
{
	return fold->state.depth ? frame_in(fold, fold->state.frames, fold->state.depth - 1) : NULL;
}

bool frames_grow(struct fold *fold);

/* Returns the new top frame for the caller to fill, or NULL. It begins a step. */
static inline struct trace_frame *frames_push(struct fold *fold)
{
	/* That spares the journal the frame, since none that a commit counts on is overwritten. */
	if (fold->state.depth < fold->committed_depth)
		journal_commit(fold);
	if (fold->state.depth == fold->state.frame_capacity && !frames_grow(fold))
		return NULL;
	return frame_in(fold, fold->state.frames, fold->state.depth++);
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

/* ---- fold_parked.c: calls that were suspended or abandoned; only an exit can tell which ---- */

/* Returns the stored copy; NULL if there was no room and the call has been counted unfinished. */
struct trace_frame *parked_add(struct fold *fold, const struct trace_frame *frame);

/* Removes and returns the newest frame with this pairing. It stays readable until the next add. */
const struct trace_frame *parked_take(struct fold *fold, uint64_t pairing);

/*
 * A parked call has returned, so its caller runs again. Puts that back on the stack, within the
 * same step, and adds `ended` to its children. `callee` may be the frame that was just popped.
 */
void parked_resume_caller(struct fold *fold, const struct trace_frame *callee,
			  struct call_children ended);
void parked_abandon_all(struct fold *fold);

/* ---- fold_count.c ---- */

/* Counts a call that returned. Returns whether it was timed, and its net time if so. */
bool count_return(struct fold *fold, const struct trace_frame *frame, uint64_t exit_ticks,
		  struct call_children children, uint64_t *net_ticks);
void count_untimed(struct fold *fold, const struct trace_frame *frame, enum trace_cell_kind kind);
void count_unfinished(struct fold *fold, const struct trace_frame *frame,
		      enum trace_loose_kind kind);
void count_loose(struct fold *fold, const struct trace_frame *frame, enum trace_loose_kind kind);

/* ---- fold_pairing.c ---- */

/* `is_leaf`: the next event is this call's exit. */
void pairing_enter(struct fold *fold, struct trace_event event, bool is_leaf);
void pairing_exit(struct fold *fold, struct trace_event event);
void pairing_unwind(struct fold *fold, uint64_t stack);

#endif
