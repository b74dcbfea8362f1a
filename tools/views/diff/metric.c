#include "views/diff/metric.h"
#include "profile/counts.h"
#include <math.h>
#include <strings.h>

/*
 * A first call finds the caches as the previous program left them. That is often the same program
 * for all runs of one side, so more runs do not average it away. It is taken to change the call by
 * at most this share, and at most this time.
 */
#define COLD_BIAS 0.3
#define COLD_NS 50e3
#define UNSTEADY_SHARE 0.25
/* With fewer calls, even the quicker ones are first calls, which vary wildly. */
#define STEADY_CALLS 20

#define METRIC(name, kind)                                     \
	{                                                      \
#name, offsetof(struct statistics, name), kind \
	}

const struct metric metrics[] = {
	METRIC(trimmed_mean, METRIC_MEAN),
	METRIC(p50, METRIC_ONE_CALL),
	METRIC(mean, METRIC_MEAN),
	METRIC(total, METRIC_SUM),
	METRIC(self, METRIC_SUM),
	METRIC(min, METRIC_ONE_CALL),

	METRIC(p90, METRIC_ONE_CALL),
	METRIC(p99, METRIC_ONE_CALL),
	METRIC(p999, METRIC_ONE_CALL),
	METRIC(max, METRIC_ONE_CALL),
	{ 0 },
};

const struct metric *metric_named(const char *name)
{
	for (const struct metric *metric = metrics; metric->name; metric++)
		if (!strcasecmp(metric->name, name))
			return metric;
	return NULL;
}

static struct observation observe_event(const struct figures *figures, int event)
{
	double value = counts_per_call(figures, event);
	/* One event in the whole run is the least that can be told. */
	double resolution = 1 / figures->histogram.calls;

	if (counts_cannot_resolve(figures, event))
		resolution += value;
	return (struct observation){ value, resolution, .steady = value };
}

struct observation metric_observe(const struct metric *metric, const struct profile *profile,
				  const struct row *row)
{
	if (metric->kind == METRIC_EVENT)
		return observe_event(&row->figures,
				     counts_find_event(&profile->registry, metric->name));

	const struct run *run = &profile->runs.items[0];
	const struct figures *figures = &row->figures;
	double unit_per_ns = run_unit_per_ns(run);
	double timed = (double)figures->timed;
	double calls = metric->kind == METRIC_SUM ? figures->returned : 1;
	/*
	 * Each reading is rounded up or down to a step by chance, so a mean is finer than a step.
	 */
	double rounding = figures->clock_step / (metric->kind == METRIC_ONE_CALL ? 1 : sqrt(timed));

	return (struct observation){
		.value = *(const double *)((const char *)&row->statistics + metric->offset),
		.resolution = calls * (rounding + PROBE_DOUBT_NS * unit_per_ns),
		.steady = calls * histogram_trimmed_mean(&figures->histogram, UNSTEADY_SHARE),
		.bias = CLOCK_RATE_BIAS + fmin(COLD_BIAS / sqrt(timed),
					       COLD_NS * unit_per_ns / figures->histogram.calls /
						       row->statistics.mean),
		.doubt = timed < STEADY_CALLS ? calls * INTERRUPTION_NS * unit_per_ns / timed : 0,
	};
}
