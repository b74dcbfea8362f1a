/* Two sets of runs, function by function. Each run is read by itself and is one observation. */
#ifndef TSCPROF_COMPARISON_H
#define TSCPROF_COMPARISON_H

#include "analysis/metric.h"
#include "analysis/repeats.h"

struct compared_function {
	const char *name;
	uintptr_t is_region;

	observation_array runs[SIDE_COUNT]; /* those that timed it */
	double calls[SIDE_COUNT];	    /* These two are means over all of a side's runs. */
	double total[SIDE_COUNT];
	struct change change;
};

struct comparison {
	/* The caller sets these three, and zeroes the rest. */
	path_array paths[SIDE_COUNT];
	const struct metric *metric;
	struct profile_options options;

	enum unit unit;
	size_t run_counts[SIDE_COUNT];
	/* Their items are in order: by verdict, and then by the time that is at stake. */
	struct intern_table functions;
	size_t judged; /* the functions that were timed on both sides */
	size_t verdict_counts[VERDICT_COUNT];
	struct intern_table warnings; /* strings */
	struct intern_table names;
	const char *first_setup;
};

struct error *comparison_run(struct comparison *comparison);
void comparison_deinit(struct comparison *comparison);

/* For comparison_run(): adds the runs of one side. */
struct error *comparison_read_side(struct comparison *comparison, enum side side);

#endif
