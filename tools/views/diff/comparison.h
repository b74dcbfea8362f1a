/* Two sets of runs, function by function. Each run is read by itself and is one observation. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_COMPARISON_H
#define TSCPROF_TOOLS_VIEWS_DIFF_COMPARISON_H

#include "views/diff/metric.h"
#include "views/diff/repeats.h"

/* An event's count per call, summed over the runs that have one. */
struct compared_count {
	double sum;
	double runs;
};

struct compared_function {
	const char *name;
	uintptr_t is_region;

	observation_array runs[USUAL_METRIC_COUNT][SIDE_COUNT]; /* those that timed it */
	double calls[SIDE_COUNT]; /* These two are means over all of a side's runs. */
	double total[SIDE_COUNT];
	struct compared_count counts[REGISTRY_MAX_EVENTS][SIDE_COUNT]; /* as in `events` */
	const struct metric *metric; /* the one that the change is of */
	struct change change;
};

/* A warning of some runs. */
struct side_warning {
	const char *text;

	bool is_on[SIDE_COUNT];
};

struct comparison {
	/* The caller sets these five, and zeroes the rest. */
	name_array paths[SIDE_COUNT];
	const struct metric *metrics;
	size_t metric_count; /* A later one shows only what the first hides. */
	struct profile_options options;
	struct window windows[SIDE_COUNT]; /* in place of the options' */

	enum unit unit;
	size_t run_counts[SIDE_COUNT];
	struct dated_span spans[SIDE_COUNT]; /* what the window came to in each side's first run */
	/* Their items are in order: by verdict, and then by the time that is at stake. */
	struct intern_table functions;
	size_t judged; /* the functions that were timed on both sides */
	size_t verdict_counts[VERDICT_COUNT];
	name_array events; /* counted in some run */
	string_array warnings;

	struct intern_table side_warnings;
	struct intern_table names;
	const char *first_setup;
};

struct error *comparison_run(struct comparison *comparison);
void comparison_deinit(struct comparison *comparison);

#endif
