/* The loop over a segment's events, with a short cut for the commonest: calls without children. */
#include "shared/fold_parts.h"

/* A shortcut's value is the offset of its cell, with the site's probe in the spare low bits. */
#define SHORTCUT_PROBE_MASK ((uint64_t)SITE_PROBE_MASK)

static bool is_leaf(const struct trace_event *event, const struct trace_event *end)
{
	return event + 1 < end && event[1].tag == event->tag + EVENT_EXIT;
}

/*
 * The tag's kind bits are left in, so that anything but an entry finds no shortcut. Nor does a
 * missing or backwards stamp, whose difference is absurd. A skipped call's is 0.
 */
static uint64_t shortcut_key(uint64_t path_bits, uint64_t tag, uint64_t ticks)
{
	uint64_t site_and_kind = tag & ((1U << EVENT_STACK_SHIFT) - 1);

	return path_bits | site_and_kind << (CELL_SITE_SHIFT - EVENT_KIND_BITS) |
	       cell_bucket(ticks);
}

/* Puts the cell in the journal, if that is all that keeps a call off the quick way. */
static bool make_ready(struct fold *fold, uint64_t offset, struct trace_cell *cell, uint64_t ticks)
{
	if (!(cell->record.flags & CELL_SETTLED) || ticks < cell->min || ticks > cell->max ||
	    !journal_has_room(fold))
		return false;
	journal_save(fold, offset + offsetof(struct trace_cell, count), &cell->count);
	cell->record.id = fold->epoch;
	return true;
}

/* Folds leaves for as long as each needs no more than an addition. Returns the next event. */
static const struct trace_event *fold_leaves(struct fold *fold, const struct trace_event *event,
					     const struct trace_event *end)
{
	const struct trace_frame *top = frames_top(fold);
	const uint64_t stack_limit = top ? top->stack << EVENT_STACK_SHIFT : UINT64_MAX;
	const uint64_t path_bits = cell_key(top ? top->path : 0, 0, 0, 0);
	const struct word_table shortcuts = fold->shortcuts;
	char *const base = fold_at(fold, 0);
	struct trace_tally tally = fold->state.tally;

	for (; is_leaf(event, end) && event->tag < stack_limit; event += 2) {
		uint64_t ticks = event[1].ticks - event->ticks;
		uint64_t shortcut =
			word_table_find(&shortcuts, shortcut_key(path_bits, event->tag, ticks));
		uint64_t offset = shortcut & ~SHORTCUT_PROBE_MASK;
		unsigned probe = shortcut & SHORTCUT_PROBE_MASK;
		struct trace_cell *cell = (struct trace_cell *)(base + offset);

		if (unlikely(!shortcut || (!cell_is_ready(fold, cell, ticks) &&
					   !make_ready(fold, offset, cell, ticks))))
			break;
		cell->count++;
		cell->sum += ticks;
		tally.overhead_ticks_q16 += fold->outer_ticks_q16[probe];
		tally.child_ticks += ticks;
		tally.child_calls += probe != PROBE_SKIPPED;
		tally.probes++;
	}
	fold->state.tally = tally;
	return event;
}

/* After a leaf has gone the long way, lets the next one like it go the short way. */
static void add_shortcut(struct fold *fold, const struct trace_event *entry)
{
	const struct trace_frame *top = frames_top(fold);
	uint32_t path = top ? top->path : 0;
	uint32_t site = event_site(entry->tag);
	uint64_t ticks = entry[1].ticks - entry->ticks;
	uint64_t key = shortcut_key(cell_key(path, 0, 0, 0), entry->tag, ticks);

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
	if (cell->record.flags & CELL_SETTLED)
		word_table_add(&fold->shortcuts, &fold->host->scratch, key, offset | probe);
}

static void take_note(struct fold *fold, struct trace_event note)
{
	struct trace_fold_state *state = &fold->state;
	unsigned type = event_note_type(note);
	uint64_t value = event_note_value(note);

	if (type == NOTE_OVERHEAD) {
		state->tally.overhead_ticks_q16 += value << TRACE_FRACTION_BITS;
	} else if (type == NOTE_UNWOUND) {
		pairing_unwind(fold, event_stack(event_tag(value, 0, 0)));
	} else if (type == NOTE_VALUE) {
		state->pending_value = value;
		state->pending_mask |= PENDING_VALUE;
	} else if (type - NOTE_COUNTER < fold->host->reading_count) {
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

static void note_last_stamp(struct fold *fold, const struct trace_event *first,
			    const struct trace_event *end)
{
	while (end-- > first) {
		if (event_kind(end->tag) != EVENT_NOTE && end->tag && end->ticks > EVENT_SKIPPED) {
			fold->last_ticks = end->ticks;
			return;
		}
	}
}

static bool is_unstamped(const struct trace_event *event)
{
	return unlikely(event->ticks == EVENT_UNSTAMPED);
}

uint32_t fold_events(struct fold *fold, uint64_t sequence, const struct trace_event *events,
		     uint32_t first, uint32_t end_slot)
{
	struct trace_fold_state *state = &fold->state;
	const struct trace_event *end = events + end_slot;
	const bool has_shortcuts = !fold->host->on_call && !fold->host->reading_count;
	uint32_t unstamped = 0;

	state->sequence = sequence;
	for (const struct trace_event *event = events + first; event < end; event++) {
		bool is_plain_leaf = is_leaf(event, end) && event_kind(event->tag) == EVENT_ENTER &&
				     has_shortcuts && !state->pending_mask;

		if (is_plain_leaf) {
			const struct trace_event *next = fold_leaves(fold, event, end);

			if (next != event) {
				event = next - 1;
				continue;
			}
		}
		if (unlikely(!event->tag))
			continue;
		state->slot = event - events;
		unstamped += is_unstamped(event);
		fold_event(fold, *event, is_plain_leaf);
		if (is_plain_leaf) {
			state->slot++;
			unstamped += is_unstamped(++event);
			fold_event(fold, *event, false);
			add_shortcut(fold, event - 1);
		}
	}
	note_last_stamp(fold, events + first, end);
	state->slot = end_slot;
	journal_commit(fold);
	return unstamped;
}
