#include "profile/timeline.h"
#include "base/apportion.h"
#include "base/map.h"
#include "shared/format/time_grid.h"
#include <math.h>

/* What one interval has gathered so far. */
struct share {
	double calls;
	double time;
	struct bin bin; /* of the current wide bucket */
	double timed;
};

/* Several runs are put on the grid that one run would have if it spanned them all. */
static void lay_out(const struct profile *profile, interval_array *intervals)
{
	const double moment_ns = run_moment_ns(&profile->runs.items[0]);
	const struct time_span window = profile_window(profile);
	double last = 0;

	ARRAY_EACH(run, &profile->runs)
		last = fmax(last,
			    (run->start_ns + (run->now + 0.5) * run_moment_ns(run)) / moment_ns);

	const uint32_t now = (uint32_t)fmin(last, UINT32_MAX);

	for (uint64_t moment = 0; moment <= now;) {
		uint64_t end = moment + grid_interval_at(moment, now).moments;
		struct time_span span = { fmax((double)moment * moment_ns, window.from_ns),
					  end > now ? window.to_ns
						    : fmin((double)end * moment_ns, window.to_ns) };

		/* Rounding may leave a sliver of an interval that only touches the window. */
		if (span.to_ns - span.from_ns > 1 || (end > now && !intervals->count))
			ARRAY_ADD(intervals, (struct interval){ span, .first_moment = moment });
		moment = end;
	}
}

/* By its middle, which matters only for runs that began at different times. */
static size_t place_of(const interval_array *intervals, const struct run *run, uint32_t moment)
{
	struct grid_interval own =
		grid_interval_at(moment < run->now ? moment : run->now, run->now);
	double ns = run->start_ns + (own.start + own.moments / 2.0) * run_moment_ns(run);
	size_t first = 0;

	for (size_t count = intervals->count; count > 1; count -= count / 2)
		first += intervals->items[first + count / 2].span.from_ns <= ns ? count / 2 : 0;
	return first;
}

static void add_durations(const struct timeline_part *part, const struct history_entry *entry,
			  struct share *share)
{
	double weight = entry->min >= part->one_off_ticks ? 1 : part->weight;
	double ticks = (double)entry->sum - (double)entry->count * part->probe_ticks;
	struct bin bin = { .calls = weight * (double)entry->count,
			   .sum = weight * ticks * part->scale,
			   .min = ((double)entry->min - part->probe_ticks) * part->scale,
			   .max = ((double)entry->max - part->probe_ticks) * part->scale };

	share->time += part->time_weight * weight * ticks;
	share->timed += (double)entry->count;
	bin_merge(&share->bin, &bin);
}

static void add_part(const struct timeline_part *part, const interval_array *intervals,
		     struct share *shares)
{
	struct history_walk walk = part->series.walk;

	for (struct history_entry entry; history_walk_next(&walk, &entry);) {
		if (!window_holds(part->run, entry.moment))
			continue;

		struct share *share = &shares[place_of(intervals, part->run, entry.moment)];

		share->calls += part->call_weight * (double)entry.count;
		if (part->scale)
			add_durations(part, &entry, share);
		else
			share->time += part->time_weight * (double)entry.sum;
	}
}

struct ranked_part {
	uint64_t bin; /* the same for parts whose durations can be added up */
	const struct timeline_part *part;
};

static int compare_parts(const void *left, const void *right)
{
	return COMPARE(((const struct ranked_part *)left)->bin,
		       ((const struct ranked_part *)right)->bin);
}

static void empty_bins(interval_array *intervals, struct share *share)
{
	ARRAY_EACH(interval, intervals) {
		if (share->timed > 0)
			histogram_add_wide(&interval->histogram, share->bin, share->timed);
		interval->timed += share->timed;
		share->bin = (struct bin){ 0 };
		share++->timed = 0;
	}
}

/* A row's histories lie all over the trace, so each is fetched this many parts ahead. */
#define PARTS_AHEAD 4

static void gather(const struct row *row, interval_array *intervals, struct share *shares)
{
	AUTO_ARRAY ARRAY(struct ranked_part) parts = { 0 };

	ARRAY_EACH(part, &row->timeline)
		ARRAY_ADD(&parts, (struct ranked_part){ map_pair(part->run->index,
								 cell_key_bucket(part->series.key)),
							part });
	ARRAY_SORT(&parts, compare_parts);
	for (size_t i = 0; i < parts.count; i++) {
		if (i + PARTS_AHEAD < parts.count)
			__builtin_prefetch(parts.items[i + PARTS_AHEAD].part->series.walk.next);
		add_part(parts.items[i].part, intervals, shares);
		if (i + 1 == parts.count || parts.items[i].bin != parts.items[i + 1].bin)
			empty_bins(intervals, shares);
	}
}

void timeline_divide(const struct profile *profile, const struct row *row,
		     interval_array *intervals)
{
	lay_out(profile, intervals);

	AUTO_FREE struct share *shares = memory_zeroed(intervals->count, sizeof(*shares));
	struct apportioning calls = { .left = row->figures.calls - row->figures.unlogged };
	double time = 0;

	gather(row, intervals, shares);
	for (size_t i = 0; i < intervals->count; i++) {
		calls.shares += shares[i].calls;
		time += shares[i].time = fmax(shares[i].time, 0);
	}

	const double call_shares = calls.shares;

	for (size_t i = 0; i < intervals->count; i++) {
		struct interval *interval = &intervals->items[i];

		interval->calls = apportion(&calls, shares[i].calls);
		interval->total =
			row->statistics.total *
			(time > 0 ? shares[i].time / time : shares[i].calls / call_shares);
		histogram_finish(&interval->histogram);
	}
}

void timeline_deinit(interval_array *intervals)
{
	ARRAY_EACH(interval, intervals)
		histogram_deinit(&interval->histogram);
	ARRAY_FREE(intervals);
}
