/* Takes the probes' share out of a thread's counter readings, and adds them to rows. */
#include "profile/counts.h"
#include "tally/tally_parts.h"
#include <math.h>

static double net_reading(const struct tally *tally, const struct group *group, unsigned reading)
{
	return translation_reading(&tally->translation, group->record->record.flags, reading,
				   group->counts->sums[reading], (double)group->counts->calls,
				   group->counts->nested_probes);
}

void tally_gather_counts(struct group *group, const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	if (!group->counts)
		group->counts = memory_zeroed(1, sizeof(*group->counts));
	if (kind == CELL_COUNTED) {
		group->counts->calls += cell->count;
		group->counts->nested_probes += (double)cell->sum;
	} else if (kind == CELL_SET_ASIDE) {
		group->counts->set_aside_calls += cell->count;
		group->counts->set_aside_net_ticks += (double)cell->sum;
	} else if (kind - CELL_READING < TRACE_MAX_COUNTERS) {
		group->counts->sums[kind - CELL_READING] += (double)cell->sum;
	}
}

/* The reported time of the calls that have readings. NAN if the others' cannot be told from it. */
static double counted_ticks(const struct tally *tally, const struct group *group)
{
	const struct group_counts *counts = group->counts;
	double probe_ticks =
		translation_probe_ticks(&tally->translation, group->record->record.flags);

	/* A call that returned on another thread is timed, and is in neither number. */
	if (counts->calls + counts->set_aside_calls != group->timed)
		return NAN;
	return group->ticks - counts->set_aside_net_ticks +
	       (double)counts->set_aside_calls * probe_ticks;
}

void tally_use_counted_cycles(struct tally *tally)
{
	const struct translation *translation = &tally->translation;

	ARRAY_EACH(group, &tally->groups) {
		if (!group->counts)
			continue;

		double ticks = group->counts->ticks = counted_ticks(tally, group);

		if (!translation->run->counts_cycles || isnan(ticks) || group->counts->calls == 0)
			continue;
		group->ticks += net_reading(tally, group, translation->cycles_reading) /
					translation->run->unit_per_tick -
				ticks;
		group->counts->replaces_ticks = true;
	}
}

static void add_event(const struct group *group, double sum, double probe_sum,
		      struct event_figures *event)
{
	double calls = group->weight * (double)group->counts->calls;

	event->calls += calls;
	event->sum += group->weight * sum;
	event->probe_sum += group->weight * probe_sum;
	if (!group->is_recursive) {
		event->outermost_calls += calls;
		event->outermost_sum += group->weight * sum;
	}
}

void tally_add_counts(const struct tally *tally, const struct group *group, struct figures *figures)
{
	const struct translation *translation = &tally->translation;
	const struct group_counts *counts = group->counts;
	struct counter_figures *counters = figures_counters(figures);
	double elapsed_ns = counts->ticks / translation->run->clock.ticks_per_ns.value;

	counters->counted_calls += counts->calls;
	counters->set_aside_calls +=
		group->timed > counts->calls ? group->timed - counts->calls : 0;
	counters->replace_ticks |= counts->replaces_ticks;
	for (int reading = 0; reading < TRACE_MAX_COUNTERS; reading++) {
		if (translation->events[reading] < 0)
			continue;

		double sum = net_reading(tally, group, reading);
		double probe_sum = counts->sums[reading] - sum;

		add_event(group, sum, probe_sum, &counters->events[translation->events[reading]]);
		if (reading == translation->cpu_time_reading && isfinite(elapsed_ns))
			add_event(group, counts_off_cpu_ns(elapsed_ns, sum, probe_sum), probe_sum,
				  &counters->events[translation->off_cpu_event]);
	}
}
