/* What is known of a set of calls. Figures add up; statistics are worked out from them last. */
#ifndef TSCPROF_TOOLS_PROFILE_FIGURES_H
#define TSCPROF_TOOLS_PROFILE_FIGURES_H

#include "profile/histogram.h"
#include "profile/registry.h"

/* One counted event over the calls that have good readings, less the probes' own share. */
struct event_figures {
	double calls;
	double sum;
	double probe_sum;	/* what was subtracted */
	double outermost_calls; /* These two omit calls inside another of the same function. */
	double outermost_sum;
};

struct counter_figures {
	uint64_t set_aside_calls; /* timed, but with readings that were missing or multiplexed */
	bool replace_ticks; /* The sums of time, but not the histogram, are of counted cycles. */
	struct event_figures events[REGISTRY_MAX_EVENTS]; /* as in the registry's `events` */
};

/* The recorded arguments or results of the timed calls that have one. */
struct value_figures {
	double calls;
	double sum;
	double amount; /* the sum without negative values, such as those of failed calls */
	int64_t min;   /* These two mean nothing without calls. */
	int64_t max;
};

/*
 * All zeros is empty. Times are in the profile's unit, and may be negative: see struct bin. Where
 * calls were skipped, each double is an estimate for all of the calls that returned.
 */
struct figures {
	uint64_t calls; /* entries, exactly */
	uint64_t timed;
	uint64_t unlogged; /* They left no event, and so have no place in time. */
	double returned;   /* the calls that the sums cover */
	double latency_sum;
	double sum; /* of their cost in place, like the rest */
	double outermost_sum;
	double bound_sum;      /* the part of that which is only known to be at most so much */
	double total_variance; /* of that sum, as sampling estimates it */
	double children_sum;   /* spent in the wrapped calls directly inside */
	double clock_step;     /* the coarsest of the clocks that timed them */
	bool is_estimate;
	bool children_are_estimates;
	struct histogram histogram;
	struct value_figures values;
	struct counter_figures *counters; /* NULL unless events were counted */
};

void figures_deinit(struct figures *figures);
void figures_merge(struct figures *into, const struct figures *from);
void value_figures_merge(struct value_figures *into, const struct value_figures *from);

/* Makes the counters if there are none yet. */
struct counter_figures *figures_counters(struct figures *figures);

/* Never negative, and NAN where nothing was timed. */
struct statistics {
	double total; /* Time inside a recursion counts once. */
	double self;
	double min;
	double mean;
	double trimmed_mean;
	double stddev;
	double p50;
	double p90;
	double p99;
	double p999;
	double max;
};

/* It needs no finished histogram. */
double figures_total(const struct figures *figures);

/* Whether a notable part of the total is only an upper bound. */
bool figures_are_bounds(const struct figures *figures);

/* Finishes the histogram. */
struct statistics figures_finish(struct figures *figures);

/* Whether the clock's steps are too coarse for one call of this length. */
bool figures_cannot_resolve(const struct figures *figures, double duration);

#endif
