#include "shared/fold/migrants.h"
#include "shared/fold/journal.h"
#include "shared/format/event.h"

bool migrants_are_possible(const struct fold *fold, struct event_span own)
{
	const struct trace_thread *thread = fold_at(fold, fold->state.thread);

	for (const struct trace_event *event = own.first; event < own.end; event++)
		if (!stack_is_own(thread, event_stack(event->tag)) &&
		    event_kind(event->tag) == EVENT_EXIT && event_stack(event->tag))
			return true;
	return false;
}

/* Takes the next stamped entry or exit of a function. Its tag is 0 if there is none. */
static struct trace_event take_call_event(struct event_span *span)
{
	while (span->first < span->end) {
		struct trace_event event = { __atomic_load_n(&span->first->tag, __ATOMIC_ACQUIRE),
					     __atomic_load_n(&span->first->ticks,
							     __ATOMIC_RELAXED) };

		span->first++;
		if (event_kind(event.tag) <= EVENT_EXIT && event_stack(event.tag) &&
		    event.ticks > EVENT_SKIPPED)
			return event;
	}
	return (struct trace_event){ 0 };
}

/* `open_calls` leads from an entry's tag to its ticks, above a bit that says whose it is. */
static void follow(struct fold *fold, struct word_table *open_calls, struct trace_event event,
		   bool is_other)
{
	bool is_exit = event_kind(event.tag) == EVENT_EXIT;
	uint64_t tag = event.tag - event_kind(event.tag);
	uint64_t entered = is_exit ? 0 : event.ticks << 1 | is_other;
	const struct word_entry *call = word_table_entry(open_calls, tag);

	/* Within one tick, the order of two threads' events is unknown. */
	if (is_exit && call->value && (call->value & 1) != is_other &&
	    call->value >> 1 < event.ticks)
		fold_mark_migrating(fold, event_site(tag));
	if (call->key || !is_exit)
		word_table_set(open_calls, &fold->host->scratch, tag, entered);
}

void migrants_find(struct fold *fold, struct event_span own, struct event_span other)
{
	struct event_span spans[] = { own, other };
	struct trace_event next[] = { take_call_event(&spans[0]), take_call_event(&spans[1]) };
	struct word_table open_calls;

	if (!next[1].tag)
		return;
	word_table_init(&open_calls);
	while (next[0].tag || next[1].tag) {
		bool is_other = !next[0].tag || (next[1].tag && next[1].ticks < next[0].ticks);

		follow(fold, &open_calls, next[is_other], is_other);
		next[is_other] = take_call_event(&spans[is_other]);
	}
	word_table_deinit(&open_calls, &fold->host->scratch);
}
