/* The loop over a segment's events. */
#include "shared/fold/fold_parts.h"

static void take_note(struct fold *fold, struct trace_event note)
{
	struct trace_fold_state *state = &fold->state;
	unsigned type = event_note_type(note);
	uint64_t value = event_note_value(note);

	if (type == NOTE_OVERHEAD) {
		state->sums.overhead_ticks_q16 += value << TRACE_FRACTION_BITS;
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

/* Folds one event, or both of a leaf's. Returns the next. */
static const struct trace_event *fold_generally(struct fold *fold, const struct trace_event *event,
						bool is_leaf, uint32_t *unstamped)
{
	*unstamped += event->ticks == EVENT_UNSTAMPED;
	fold_event(fold, *event, is_leaf);
	if (!is_leaf)
		return event + 1;
	fold->state.slot++;
	*unstamped += event[1].ticks == EVENT_UNSTAMPED;
	fold_event(fold, event[1], false);
	quick_learn_leaf(fold, event);
	return event + 2;
}

uint32_t fold_events(struct fold *fold, uint64_t sequence, const struct trace_event *events,
		     uint32_t first, uint32_t end_slot)
{
	struct trace_fold_state *state = &fold->state;
	const struct trace_event *end = events + end_slot;
	const bool may_be_quick = !fold->host->on_call && !fold->host->reading_count;
	const bool may_report = fold->host->only_reports && !fold->host->reading_count;
	uint32_t unstamped = 0;

	state->sequence = sequence;
	for (const struct trace_event *event = events + first; event < end;) {
		bool is_plain = may_be_quick && !state->pending_mask;

		if (is_plain && (event = quick_fold(fold, event, end)) == end)
			break;
		if (may_report && !state->pending_mask &&
		    (event = report_leaves(fold, event, end)) == end)
			break;
		state->slot = event - events;
		if (!event->tag)
			event++;
		else if (state->undo_count > JOURNAL_NEARLY_FULL)
			journal_commit(fold);
		else
			event = fold_generally(fold, event,
					       is_plain && event_kind(event->tag) == EVENT_ENTER &&
						       event_is_leaf(event, end),
					       &unstamped);
	}
	keep_last_stamp(fold, events + first, end);
	state->slot = end_slot;
	journal_commit(fold);
	return unstamped;
}
