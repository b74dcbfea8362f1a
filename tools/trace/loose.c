/* Times the calls that were entered on one thread and returned on another, as fibers' calls do. */
#include "trace/results_parts.h"

struct loose_event {
	struct trace_loose *record;
	struct thread_results *thread;
};

typedef ARRAY(struct loose_event) loose_array;

/* The records that a fold would have written for one call. */
struct timed_call {
	struct trace_cell cell;
	struct trace_slow slow;
};

static bool is_exit(const struct loose_event *event)
{
	return event->record->record.flags == LOOSE_EXIT;
}

static bool is_tail_entry(const struct loose_event *event)
{
	return !is_exit(event) &&
	       catalog_site(event->thread->catalog, event->record->site)->record.flags & SITE_TAIL;
}

static int compare_moments(const struct loose_event *left, const struct loose_event *right)
{
	return COMPARE(left->thread->catalog->index, right->thread->catalog->index) ?:
	       COMPARE(left->record->pairing, right->record->pairing) ?:
	       COMPARE(left->record->ticks, right->record->ticks);
}

static int compare_events(const void *left, const void *right)
{
	return compare_moments(left, right) ?: COMPARE(is_exit(left), is_exit(right)) ?:
	       COMPARE(is_tail_entry(left), is_tail_entry(right));
}

/* Past any thread's cutoff, the true partner of an event may be among those that were dropped. */
static void collect(const struct results *results, loose_array *events)
{
	AUTO_MAP struct map cutoffs = { 0 };

	ARRAY_EACH(thread, &results->threads) {
		uint64_t ticks = (*thread)->record.loose_cutoff_ticks;
		uint64_t process = (*thread)->catalog->offset;

		if (ticks && ticks <= map_get(&cutoffs, process) - 1)
			map_set(&cutoffs, process, ticks);
	}
	ARRAY_EACH(thread, &results->threads) {
		uint64_t last_ticks = map_get(&cutoffs, (*thread)->catalog->offset) - 1;

		ARRAY_EACH(loose, &(*thread)->loose_events)
			if ((*loose)->ticks > EVENT_SKIPPED && (*loose)->ticks <= last_ticks)
				ARRAY_ADD(events, (struct loose_event){ *loose, *thread });
	}
}

static void add_timed_call(struct results *results, const struct loose_event *entry,
			   uint64_t exit_ticks)
{
	struct timed_call *call = memory_zeroed(1, sizeof(*call));
	const struct trace_loose *loose = entry->record;
	uint64_t ticks = exit_ticks - loose->ticks;
	uint64_t key = cell_key(loose->record.id, loose->site, CELL_LEAF, cell_bucket(ticks));

	call->cell = (struct trace_cell){
		.key = key, .count = 1, .sum = ticks, .min = ticks, .max = ticks
	};
	call->slow = (struct trace_slow){
		.key = key, .net_ticks = ticks, .raw_ticks = ticks, .start_ticks = loose->ticks
	};
	ARRAY_ADD(&entry->thread->cells, &call->cell);
	ARRAY_ADD(&entry->thread->slow_calls, &call->slow);
	ARRAY_ADD(&results->memory, (struct extent){ .data = (char *)call });
}

/* Takes the entries that found their exits out of the unfinished calls. */
static void uncount_paired_entries(struct thread_results *thread)
{
	AUTO_MAP struct map paired = { 0 };

	ARRAY_EACH(loose, &thread->loose_events) {
		uint64_t place = map_pair((*loose)->record.id, (*loose)->site);

		if (!(*loose)->pairing)
			map_set(&paired, place, map_get(&paired, place) + 1);
	}
	if (!paired.table.count)
		return;
	ARRAY_EACH(each, &thread->cells) {
		struct trace_cell *cell = *each;
		uint64_t place = map_pair(results_call_path(thread, cell_key_path(cell->key)),
					  cell_key_site(cell->key));
		uint64_t calls = map_get(&paired, place);
		uint64_t taken = calls < cell->count ? calls : cell->count;

		if (cell_key_kind(cell->key) == CELL_UNFINISHED && taken) {
			cell->count -= taken;
			map_set(&paired, place, calls - taken);
		}
	}
}

static bool is_partner(const struct loose_event *entry, const struct loose_event *exit)
{
	return !is_exit(entry) && entry->thread->catalog == exit->thread->catalog &&
	       entry->record->pairing == exit->record->pairing;
}

/*
 * On a coarse clock, several calls may begin and end within one tick. Takes sorted events from
 * `first` that share a stamp, lets entries and exits take turns, and returns where they end.
 */
static size_t interleave(const loose_array *sorted, size_t first, loose_array *events)
{
	const struct loose_event *items = sorted->items;
	size_t first_exit = first;
	size_t end = first;

	for (; end < sorted->count && !compare_moments(&items[first], &items[end]); end++)
		first_exit += !is_exit(&items[end]);
	for (size_t entry = first, exit = first_exit; entry < first_exit || exit < end;) {
		bool takes_exit = entry == first_exit ||
				  (exit < end && events->count && !is_tail_entry(&items[entry]) &&
				   is_partner(&events->items[events->count - 1], &items[exit]));

		ARRAY_ADD(events, items[takes_exit ? exit++ : entry++]);
	}
	return end;
}

/* The exit of a tail call also ends the call that jumped to it, and so on down the chain. */
static void pair_exit(struct results *results, const loose_array *events, size_t position)
{
	const struct loose_event *exit = &events->items[position];

	while (position-- && is_partner(&events->items[position], exit)) {
		const struct loose_event *entry = &events->items[position];

		add_timed_call(results, entry, exit->record->ticks);
		entry->record->pairing = 0;
		if (!is_tail_entry(entry))
			return;
	}
}

void loose_events_pair(struct results *results)
{
	AUTO_ARRAY loose_array sorted = { 0 };
	AUTO_ARRAY loose_array events = { 0 };

	collect(results, &sorted);
	ARRAY_SORT(&sorted, compare_events);
	for (size_t i = 0; i < sorted.count;)
		i = interleave(&sorted, i, &events);
	for (size_t i = 0; i < events.count; i++)
		if (is_exit(&events.items[i]))
			pair_exit(results, &events, i);
	ARRAY_EACH(thread, &results->threads)
		uncount_paired_entries(*thread);
}
