/* Counts one call, however it ended, in the cells where it belongs. */
#include "shared/fold/fold_parts.h"

/* Stray exits come with each longjmp to a wrapped setjmp, and need not all be kept. */
#define MAX_LOOSE_WITHOUT_MIGRANTS 1024

static struct fold_call call_of(const struct fold *fold, const struct trace_frame *frame)
{
	return (struct fold_call){
		.start_ticks = frame->start_ticks,
		.value = frame->flags & FRAME_HAS_VALUE ? frame->value : 0,
		.site = frame->site,
		.depth = fold->state.depth,
		.has_value = frame->flags & FRAME_HAS_VALUE,
	};
}

/* The path for a call's cells. Without room for the value's, the call is merely ungrouped. */
static uint32_t grouped_path(struct fold *fold, const struct fold_call *call, uint32_t parent)
{
	if (likely(!call->has_value))
		return parent;

	uint32_t definition = fold->host->describe_site(fold, call->site).definition;
	uint32_t path = paths_for_value(fold, parent, definition, call->value);

	return path ? path : parent;
}

static void count_call_untimed(struct fold *fold, struct fold_call *call, uint32_t parent_path)
{
	uint32_t path = grouped_path(fold, call, parent_path);

	if (!cells_add(fold, cell_key(path, call->site, call->kind, 0), 0))
		fold->state.lost_calls++;
	if (fold->host->on_call)
		fold->host->on_call(fold, call);
}

void count_untimed(struct fold *fold, const struct trace_frame *frame, enum trace_cell_kind kind)
{
	struct fold_call call = call_of(fold, frame);

	call.kind = kind;
	count_call_untimed(fold, &call, frame->parent_path);
}

void count_loose(struct fold *fold, const struct trace_frame *frame, enum trace_loose_kind kind)
{
	uint32_t limit = fold->has_migrants ? TRACE_MAX_LOOSE : MAX_LOOSE_WITHOUT_MIGRANTS;
	/* What was in flight is always worth some room, since a report names it. */
	uint32_t spare = kind == LOOSE_IN_FLIGHT ? MAX_LOOSE_WITHOUT_MIGRANTS : 0;
	struct trace_loose *loose = NULL;

	if (fold->loose_count < limit + spare)
		loose = stream_reserve(&fold->results, RECORD_LOOSE, sizeof(*loose));
	if (!loose) {
		struct trace_thread *thread = fold_at(fold, fold->state.thread);

		if (frame->start_ticks > EVENT_SKIPPED &&
		    frame->start_ticks <= thread->loose_cutoff_ticks - 1)
			thread->loose_cutoff_ticks = frame->start_ticks;
		return;
	}
	fold->loose_count++;
	loose->record.flags = kind;
	loose->record.id = frame->parent_path;
	loose->site = frame->site;

	uint64_t offset = stream_publish(&fold->results, &loose->record);

	journal_save(fold, offset + offsetof(struct trace_loose, pairing), &loose->pairing);
	loose->pairing = frame->pairing;
	loose->ticks = frame->start_ticks;
}

void count_unfinished(struct fold *fold, const struct trace_frame *frame,
		      enum trace_loose_kind kind)
{
	count_untimed(fold, frame, CELL_UNFINISHED);
	count_loose(fold, frame, kind);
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
		cells_add(fold, cell_key(path, call->site, CELL_SET_ASIDE, 0), call->net_ticks);
		return;
	}
	cells_add(fold, cell_key(path, call->site, CELL_COUNTED, 0), call->nested_probes);
	for (uint32_t i = 0; i + 1 < fold->host->reading_count; i++)
		cells_add(fold, cell_key(path, call->site, CELL_READING + i, 0), call->readings[i]);
}

/* Everything about a timed call beyond its duration. */
static void count_details(struct fold *fold, const struct trace_frame *frame, struct fold_call call,
			  uint32_t path)
{
	uint64_t readings[TRACE_MAX_COUNTERS + 1] = { 0 };

	if (call.has_value)
		cells_add_signed(fold, cell_key(path, call.site, CELL_VALUES, 0),
				 (int64_t)call.value);
	if (fold->host->reading_count) {
		call.nested_probes = fold->state.sums.probes - frame->sums.probes;
		call.readings = take_readings(fold, frame, readings) ? readings : NULL;
		count_readings(fold, &call, path);
	}
	if (fold->host->on_call)
		fold->host->on_call(fold, &call);
}

static void count_timed(struct fold *fold, const struct trace_frame *frame,
			const struct fold_call *call, struct call_children children)
{
	uint32_t path = grouped_path(fold, call, frame->parent_path);
	uint64_t key = cell_key(path, call->site, call->kind, cell_bucket(call->net_ticks));
	uint64_t offset = cells_add_call(fold, key, call);

	if (!offset) {
		fold->state.lost_calls++;
		return;
	}
	if (call->kind == CELL_NET) {
		struct trace_parent_cell *parent = fold_at(fold, offset);

		parent->child_calls += children.calls;
		parent->child_ticks += children.ticks;
		key = cell_key(path, call->site, CELL_RAW, cell_bucket(call->raw_ticks));
		cells_add(fold, key, call->raw_ticks);
	}
	if (unlikely(call->has_value || fold->host->reading_count || fold->host->on_call))
		count_details(fold, frame, *call, path);
}

static enum trace_cell_kind untimed_kind(const struct trace_frame *frame, uint64_t exit_ticks)
{
	if (frame->probe == PROBE_SKIPPED)
		return CELL_SKIPPED;
	if (frame->start_ticks <= EVENT_SKIPPED || exit_ticks <= EVENT_SKIPPED)
		return CELL_UNSTAMPED;
	return CELL_BACKWARDS;
}

bool count_return(struct fold *fold, const struct trace_frame *frame, uint64_t exit_ticks,
		  struct call_children children, uint64_t *net_ticks)
{
	struct fold_call call = call_of(fold, frame);

	/* The exit belongs to the first of a chain of tail calls, and so does its value. */
	if (unlikely(fold->state.pending_mask & PENDING_VALUE) && !(frame->flags & FRAME_TAIL)) {
		call.value = fold->state.pending_value;
		call.has_value = true;
	}
	if (frame->start_ticks <= EVENT_SKIPPED || exit_ticks < frame->start_ticks) {
		call.kind = untimed_kind(frame, exit_ticks);
		count_call_untimed(fold, &call, frame->parent_path);
		return false;
	}

	const struct trace_sums *sums = &fold->state.sums;
	bool is_leaf =
		sums->overhead_ticks_q16 == frame->sums.overhead_ticks_q16 && !children.calls;

	call.raw_ticks = exit_ticks - frame->start_ticks;
	call.net_ticks = frame_net_ticks(frame, sums, call.raw_ticks);
	call.kind = is_leaf ? CELL_LEAF : CELL_NET;
	if (fold->host->only_reports)
		count_details(fold, frame, call, frame->parent_path);
	else
		count_timed(fold, frame, &call, children);
	*net_ticks = call.net_ticks;
	return true;
}
