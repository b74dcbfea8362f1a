#include "views/calls/call_sequence.h"
#include <math.h>

#define CALLS_IN_MEMORY (1 << 16)

/*
 * Calls arrive as they end, and a coarse clock gives many the same start. A call's `turn` is the
 * arrival of the first one inside it, or else its own: with the depth, that restores their order.
 */
struct entry {
	struct call call;
	uint64_t turn;
	double counts[DIRECTORY_MAX_EVENTS]; /* The sorter keeps only those in use. */
};

struct level {
	uint32_t depth;
	uint64_t first_turn; /* of the calls at this depth whose parent has not arrived */
};

struct reading {
	const struct timeline_options *options;
	struct timeline *timeline;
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

static uint64_t take_turn(struct reading *reading, uint32_t depth)
{
	const struct level *levels = reading->levels.items;
	size_t count = reading->levels.count;
	uint64_t turn = reading->timeline->matching++;

	while (count && levels[count - 1].depth > depth)
		turn = levels[--count].first_turn;
	reading->levels.count = count;
	if (!count || levels[count - 1].depth < depth)
		ARRAY_ADD(&reading->levels, (struct level){ depth, turn });
	return turn;
}

static bool begin_stretch(void *context, const struct call_stretch *stretch)
{
	(void)stretch;
	((struct reading *)context)->levels.count = 0;
	return true;
}

static bool take_call(void *context, const struct call *call)
{
	struct reading *reading = context;
	const struct timeline_options *options = reading->options;

	if (isnan(call->start_ns)) {
		reading->timeline->unstamped++;
		return true;
	}
	if ((options->tid && call->thread->tid != options->tid) ||
	    round(call->start_ns) > options->to_ns ||
	    round(call->start_ns + fmax(call->wall_ns, 0)) < options->from_ns)
		return true;

	struct entry entry;

	entry.call = *call;
	entry.turn = take_turn(reading, call->depth);
	if (call->counts)
		memcpy(entry.counts, call->counts, sizeof(entry.counts));
	reading->error = sorter_add(&reading->timeline->sorter, &entry);
	return !reading->error;
}

struct error *timeline_read(struct profile *profile, const struct timeline_options *options,
			    struct timeline *timeline)
{
	struct reading reading = { .options = options, .timeline = timeline };
	struct call_visitor visitor = { .begin = begin_stretch,
					.call = take_call,
					.context = &reading,
					.shows_progress = true };

	*timeline = (struct timeline){ .sorter = { .item_bytes = offsetof(struct entry, counts) +
								 profile->directory.event_count *
									 sizeof(double),
						   .batch_items = CALLS_IN_MEMORY,
						   .compare = compare_entries,
						   .limit = options->limit,
						   .wants_last = options->wants_last } };
	for (size_t i = 0; i < row_table_count(&profile->rows); i++)
		timeline->made += row_table_at(&profile->rows, i)->figures.calls;

	struct error *error = profile_visit_calls(profile, &visitor, &timeline->kept);

	ARRAY_FREE(&reading.levels);
	/* A live trace has grown since it was first read. */
	if (timeline->made < timeline->kept.calls)
		timeline->made = timeline->kept.calls;
	return error ?: reading.error;
}

void timeline_deinit(struct timeline *timeline)
{
	sorter_deinit(&timeline->sorter);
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

struct error *timeline_visit(struct timeline *timeline,
			     bool (*visit)(void *context, const struct call *call), void *context)
{
	return sorter_drain(&timeline->sorter, relay_call, &(struct relay){ visit, context });
}
