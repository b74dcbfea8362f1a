#include "profile/figures.h"
#include <math.h>

#define TRIMMED_SHARE 0.01
#define UNRESOLVED_STEPS 2
#define NOTABLE_BOUND_SHARE 0.25

void figures_deinit(struct figures *figures)
{
	histogram_deinit(&figures->histogram);
	free(figures->counters);
	*figures = (struct figures){ 0 };
}

struct counter_figures *figures_counters(struct figures *figures)
{
	if (!figures->counters)
		figures->counters = memory_zeroed(1, sizeof(*figures->counters));
	return figures->counters;
}

static void merge_counters(struct counter_figures *into, const struct counter_figures *from)
{
	into->set_aside_calls += from->set_aside_calls;
	into->replace_ticks |= from->replace_ticks;
	for (size_t i = 0; i < REGISTRY_MAX_EVENTS; i++) {
		into->events[i].calls += from->events[i].calls;
		into->events[i].sum += from->events[i].sum;
		into->events[i].probe_sum += from->events[i].probe_sum;
		into->events[i].outermost_calls += from->events[i].outermost_calls;
		into->events[i].outermost_sum += from->events[i].outermost_sum;
	}
}

void value_figures_merge(struct value_figures *into, const struct value_figures *from)
{
	if (from->calls == 0)
		return;
	if (into->calls == 0 || from->min < into->min)
		into->min = from->min;
	if (into->calls == 0 || from->max > into->max)
		into->max = from->max;
	into->calls += from->calls;
	into->sum += from->sum;
	into->amount += from->amount;
}

void figures_merge(struct figures *into, const struct figures *from)
{
	into->calls += from->calls;
	into->timed += from->timed;
	into->unlogged += from->unlogged;
	into->returned += from->returned;
	into->latency_sum += from->latency_sum;
	into->bound_sum += from->bound_sum;
	into->sum += from->sum;
	into->outermost_sum += from->outermost_sum;
	into->total_variance += from->total_variance;
	into->children_sum += from->children_sum;
	into->clock_step = fmax(into->clock_step, from->clock_step);
	into->is_estimate |= from->is_estimate;
	into->children_are_estimates |= from->children_are_estimates;
	histogram_merge(&into->histogram, &from->histogram);
	value_figures_merge(&into->values, &from->values);
	if (from->counters)
		merge_counters(figures_counters(into), from->counters);
}

/*
 * Only sums are raised to zero. Raising each call's negative reading would inflate short functions.
 */
static double clamped(double duration)
{
	return duration > 0 ? duration : 0;
}

/* A call that was only glimpsed has a cost, and no latency. */
static bool has_time(const struct figures *figures)
{
	return figures->returned > 0 || figures->sum > 0;
}

bool figures_are_bounds(const struct figures *figures)
{
	return figures->bound_sum > NOTABLE_BOUND_SHARE * figures->outermost_sum &&
	       figures->bound_sum > 0;
}

static double figures_self(const struct figures *figures)
{
	return has_time(figures) ? clamped(figures->sum - figures->children_sum) : NAN;
}

double figures_total(const struct figures *figures)
{
	/*
	 * A total is at least the self time and the longest call. It could be less if a recursion's
	 * outermost call is in another row, or its share was estimated.
	 */
	double total = fmax(figures->outermost_sum, figures_self(figures));

	if (figures->histogram.count && !(figures->counters && figures->counters->replace_ticks))
		total = fmax(total, histogram_max(&figures->histogram));
	return has_time(figures) ? total : NAN;
}

struct statistics figures_finish(struct figures *figures)
{
	struct histogram *histogram = &figures->histogram;
	struct statistics statistics = { NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN };

	histogram_finish(histogram);
	statistics.total = figures_total(figures);
	statistics.self = figures_self(figures);
	if (figures->returned > 0)
		statistics.mean = clamped(figures->latency_sum / figures->returned);
	if (!histogram->count)
		return statistics;
	statistics.min = clamped(histogram_min(histogram));
	statistics.trimmed_mean = clamped(histogram_trimmed_mean(histogram, TRIMMED_SHARE));
	statistics.stddev = histogram_stddev(histogram);
	statistics.p50 = clamped(histogram_quantile(histogram, 0.5));
	statistics.p90 = clamped(histogram_quantile(histogram, 0.9));
	statistics.p99 = clamped(histogram_quantile(histogram, 0.99));
	statistics.p999 = clamped(histogram_quantile(histogram, 0.999));
	statistics.max = clamped(histogram_max(histogram));
	return statistics;
}

bool figures_cannot_resolve(const struct figures *figures, double duration)
{
	return duration < UNRESOLVED_STEPS * figures->clock_step;
}
