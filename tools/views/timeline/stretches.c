#include "views/timeline/stretches.h"
#include <math.h>

#define LEAST_STEP_FACTOR 1.5
#define LEAST_STEP_CALLS 5

/* Each step but the first needs so many stretches, so that noise cannot take them all. */
#define STRETCHES_PER_STEP 4

double interval_quantile(const struct interval *interval, double share)
{
	return interval->histogram.count ? fmax(histogram_quantile(&interval->histogram, share), 0)
					 : NAN;
}

struct step step_at(const interval_array *intervals, size_t index, const struct figures *figures)
{
	const struct interval *after = &intervals->items[index];

	while (index && intervals->items[index - 1].timed < LEAST_STEP_CALLS)
		index--;
	if (!index || after->timed < LEAST_STEP_CALLS)
		return (struct step){ 0 };

	const struct interval *before = &intervals->items[index - 1];
	double old = interval_quantile(before, 0.5);
	double new = interval_quantile(after, 0.5);

	if (fmax(old, new) < LEAST_STEP_FACTOR * fmin(old, new) || !(fmin(old, new) > 0) ||
	    figures_cannot_resolve(figures, fabs(new - old)))
		return (struct step){ 0 };
	/* The newest intervals are short, and a blip in one must not hide a change that lasted. */
	return (struct step){ before, new / old,
			      fabs(log(new / old)) * log(fmin(before->timed, after->timed)) };
}

/* Marks the intervals at which the weightiest steps lead to a new stretch. */
static void find_steps(const interval_array *intervals, const struct figures *figures, size_t limit,
		       bool *begins_stretch)
{
	AUTO_FREE double *sizes = memory_zeroed(intervals->count, sizeof(*sizes));

	for (size_t i = 0; i < intervals->count; i++)
		sizes[i] = step_at(intervals, i, figures).weight;
	for (size_t i = 0; i < intervals->count; i++) {
		size_t larger = 0;

		for (size_t other = 0; other < intervals->count && sizes[i] > 0; other++)
			larger +=
				sizes[other] > sizes[i] || (sizes[other] == sizes[i] && other < i);
		begins_stretch[i] = sizes[i] > 0 && larger < limit;
	}
}

static double length_of(const struct interval *interval)
{
	return interval->span.to_ns - interval->span.from_ns;
}

/* The run may have ended just after its last interval began. That would make a misleading line. */
#define SLIVERS_PER_INTERVAL 2

static bool begins_at(const interval_array *intervals, size_t index, const bool *is_step,
		      unsigned length_bits)
{
	const struct interval *interval = &intervals->items[index];

	if (index && index + 1 == intervals->count &&
	    length_of(interval) * SLIVERS_PER_INTERVAL < length_of(interval - 1))
		return false;
	return !index || is_step[index] ||
	       (uint64_t)interval->first_moment >> length_bits !=
		       (uint64_t)interval[-1].first_moment >> length_bits;
}

static size_t count_stretches(const interval_array *intervals, const bool *is_step,
			      unsigned length_bits)
{
	size_t count = 0;

	for (size_t i = 0; i < intervals->count; i++)
		count += begins_at(intervals, i, is_step, length_bits);
	return count;
}

static void extend(struct interval *stretch, const struct interval *interval)
{
	stretch->span.to_ns = interval->span.to_ns;
	stretch->calls += interval->calls;
	stretch->timed += interval->timed;
	stretch->total += interval->total;
	histogram_merge(&stretch->histogram, &interval->histogram);
}

void stretches_join(const interval_array *intervals, const struct figures *figures, size_t limit,
		    interval_array *stretches)
{
	AUTO_FREE bool *is_step = memory_zeroed(intervals->count, sizeof(*is_step));
	unsigned length_bits = 0;

	find_steps(intervals, figures, limit / STRETCHES_PER_STEP ?: limit > 1, is_step);
	while (count_stretches(intervals, is_step, length_bits) > limit)
		length_bits++;
	for (size_t i = 0; i < intervals->count; i++) {
		const struct interval *interval = &intervals->items[i];

		if (begins_at(intervals, i, is_step, length_bits))
			ARRAY_ADD(stretches,
				  (struct interval){ interval->span,
						     .first_moment = interval->first_moment });
		extend(&stretches->items[stretches->count - 1], interval);
	}
	ARRAY_EACH(stretch, stretches)
		histogram_finish(&stretch->histogram);
}
