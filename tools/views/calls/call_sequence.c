#include "views/calls/call_sequence.h"
#include "views/calls/call_window.h"
#include <math.h>

#define CALLS_IN_MEMORY (1 << 16)

/*
 * Calls arrive in the order of their exits, and a coarse clock gives many of them the same start.
 * To restore the order of entry, each gets a `turn`: the arrival number of the first call inside
 * it, or its own if it has no children. Equal turns are ordered by depth.
 */
struct entry {
	struct call call;
	uint64_t turn;
	double counts[REGISTRY_MAX_EVENTS]; /* The sorter keeps only those in use. */
};

struct level {
	uint32_t depth;
	uint64_t first_turn; /* of the calls at this depth whose parent has not arrived */
};

struct sequencer {
	const struct call_sequence_options *options;
	struct call_sequence *sequence;
	struct call_window window;
	ARRAY(struct level) levels;
	struct error *error;
};

static int compare_entries(const void *left_entry, const void *right_entry)
{
	const struct entry *left = left_entry;
	const struct entry *right = right_entry;

	return COMPARE(left->call.start_ns, right->call.start_ns) ?:
	       COMPARE(left->turn, right->turn) ?: COMPARE(left->call.depth, right->call.depth);
}

static uint64_t take_turn(struct sequencer *sequencer, uint32_t depth)
{
	const struct level *levels = sequencer->levels.items;
	size_t count = sequencer->levels.count;
	uint64_t turn = sequencer->sequence->matching++;

	while (count && levels[count - 1].depth > depth)
		turn = levels[--count].first_turn;
	sequencer->levels.count = count;
	if (!count || levels[count - 1].depth < depth)
		ARRAY_ADD(&sequencer->levels, (struct level){ depth, turn });
	return turn;
}

static void begin_stretch(void *context)
{
	((struct sequencer *)context)->levels.count = 0;
}

static bool take_call(void *context, const struct call *call)
{
	struct sequencer *sequencer = context;
	const struct call_sequence_options *options = sequencer->options;

	if (isnan(call->start_ns)) {
		sequencer->sequence->unstamped++;
		return true;
	}
	if ((options->tid && call->thread->tid != options->tid) ||
	    !call_window_overlaps(&sequencer->window, call))
		return true;

	struct entry entry;

	entry.call = *call;
	entry.turn = take_turn(sequencer, call->depth);
	if (call->counts)
		memcpy(entry.counts, call->counts, sizeof(entry.counts));
	sequencer->error = sorter_add(&sequencer->sequence->sorter, &entry);
	return !sequencer->error;
}

struct error *call_sequence_read(struct profile *profile,
				 const struct call_sequence_options *options,
				 struct call_sequence *sequence)
{
	struct sequencer sequencer = { .options = options, .sequence = sequence };
	struct call_visitor visitor = { .begin = begin_stretch,
					.call = take_call,
					.context = &sequencer,
					.shows_progress = true };

	*sequence = (struct call_sequence){
		.sorter = { .item_bytes = offsetof(struct entry, counts) +
					  profile->registry.event_count * sizeof(double),
			    .batch_items = CALLS_IN_MEMORY,
			    .compare = compare_entries,
			    .limit = options->limit,
			    .wants_last = options->wants_last }
	};
	ROW_EACH(row, &profile->rows)
		sequence->made += row->figures.calls;

	struct error *error = call_window_init(&sequencer.window, profile, &options->window)
				      ?: profile_visit_calls(profile, &visitor, &sequence->kept);

	call_window_deinit(&sequencer.window);
	ARRAY_FREE(&sequencer.levels);
	/* A live trace has grown since it was first read. */
	if (sequence->made < sequence->kept.calls)
		sequence->made = sequence->kept.calls;
	return error ?: sequencer.error;
}

void call_sequence_deinit(struct call_sequence *sequence)
{
	sorter_deinit(&sequence->sorter);
}

struct relay {
	bool (*visit)(void *context, const struct call *call);
	void *context;
};

static bool relay_call(void *context, const void *item)
{
	const struct relay *relay = context;
	const struct entry *entry = item;
	struct call call = entry->call;

	call.counts = call.counts ? entry->counts : NULL;
	return relay->visit(relay->context, &call);
}

struct error *call_sequence_visit(struct call_sequence *sequence,
				  bool (*visit)(void *context, const struct call *call),
				  void *context)
{
	return sorter_drain(&sequence->sorter, relay_call, &(struct relay){ visit, context });
}
