/* The short cut for a host that wants each call and no statistics. */
#include "shared/fold/fold_parts.h"

static bool is_timed_leaf(const struct trace_event *event, const struct trace_event *end,
			  uint64_t tag_limit)
{
	return event_kind(event->tag) == EVENT_ENTER && event->tag < tag_limit &&
	       event_is_leaf(event, end) && event->ticks > EVENT_SKIPPED &&
	       event[1].ticks >= event->ticks;
}

const struct trace_event *report_leaves(struct fold *fold, const struct trace_event *event,
					const struct trace_event *end)
{
	const struct trace_frame *top = frames_top(fold);
	const uint64_t tag_limit = top ? top->stack << EVENT_STACK_SHIFT : UINT64_MAX;
	struct trace_sums *sums = &fold->state.sums;
	struct fold_call call = { .depth = fold->state.depth, .kind = CELL_LEAF };
	struct fold_site site = { 0 };

	for (; event < end && is_timed_leaf(event, end, tag_limit); event += 2) {
		if (event_site(event->tag) != call.site)
			site = fold->host->describe_site(fold, call.site = event_site(event->tag));
		if (!site.definition || site.flags & SITE_MIGRATES)
			break;
		call.start_ticks = event->ticks;
		call.raw_ticks = call.net_ticks = event[1].ticks - event->ticks;
		fold->host->on_call(fold, &call);
		sums->overhead_ticks_q16 += fold->outer_ticks_q16[site.flags & SITE_PROBE_MASK];
		sums->child_ticks += call.net_ticks;
		sums->child_calls++;
		sums->probes++;
	}
	return event;
}
