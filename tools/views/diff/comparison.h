/* Two sets of runs, function by function. Each run is read by itself and is one observation. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_COMPARISON_H
#define TSCPROF_TOOLS_VIEWS_DIFF_COMPARISON_H

#include "views/diff/endings.h"
#include "views/diff/metric.h"
#include "views/diff/repeats.h"
#include "views/diff/side_warnings.h"

/* An event's count per call, summed over the runs that have one. */
struct compared_count {
	double sum;
	double runs;
};

/* What is observed of a function in each run. The comparison's metrics come first. */
enum {
	SERIES_TOTAL = USUAL_METRIC_COUNT,
	SERIES_COST,	/* that total, per call */
	SERIES_SAMPLES, /* the time for which its own instructions were sampled, per call */
	SERIES_ALL_SAMPLES,
	SERIES_COUNT
};

/* What a verdict is about. */
enum basis {
	BASIS_COST,    /* in place. A long call's latency is that too. */
	BASIS_LATENCY, /* of calls that may overlap, so that their cost may have gone either way */
	BASIS_EVENT,
	BASIS_COUNT
};

extern const char *const basis_names[BASIS_COUNT];

struct compared_function {
	const char *name;
	uintptr_t is_region;

	observation_array runs[SERIES_COUNT][SIDE_COUNT]; /* those that have the figure */
	double calls[SIDE_COUNT]; /* These two are means over all of a side's runs. */
	double total[SIDE_COUNT];
	struct compared_count counts[REGISTRY_MAX_EVENTS][SIDE_COUNT]; /* as in `events` */
	bool is_short[SIDE_COUNT];
	/* Each of these holds in some run. */
	bool is_named;	     /* exactly, when recording or when reading */
	bool is_estimate;    /* Some calls were skipped. */
	bool is_bound;	     /* Its total is only an upper bound. */
	bool is_fenced;	     /* So many calls were timed that few could overlap. */
	bool eludes_samples; /* Some of its work lies outside its own instructions. */

	bool is_minor; /* It is passed over, by the gate and in the order. */

	const struct metric *metric; /* the one that the change is of */
	size_t series;		     /* of `runs`, that the verdict is on */
	enum basis basis;
	struct change change;
	bool change_is_of_bounds;
	struct change latency; /* by the comparison's metrics; often the same as `change` */
	bool latency_disagrees;
	bool awaits_cost;	/* More runs could replace a verdict in latency. */
	bool program_disagrees; /* That has made the verdict inconclusive. */
};

/* Such a verdict must not be shown without the words "in latency". */
static inline bool compared_only_in_latency(const struct compared_function *function)
{
	return function->basis == BASIS_LATENCY && !isnan(function->change.estimate);
}

enum program_figure {
	PROGRAM_CPU_TIME,
	PROGRAM_ELAPSED,
	PROGRAM_FIGURE_COUNT
};

extern const char *const program_figure_names[PROGRAM_FIGURE_COUNT];

/* The runs as wholes. */
struct compared_program {
	observation_array runs[PROGRAM_FIGURE_COUNT][SIDE_COUNT]; /* in nanoseconds */
	/* These two are means over a side's runs. The time is what totals are shares of. */
	double time[SIDE_COUNT];
	double doubt_ns[SIDE_COUNT]; /* about the profiler's part */
	struct compared_endings endings;

	struct change changes[PROGRAM_FIGURE_COUNT];
	char *ending_difference; /* a sentence, or NULL if the sides ended alike and neither is
				    broken */
};

/* Functions with less of the program's time are minor. */
#define COMPARISON_MINOR_SHARE 0.01

struct comparison {
	/* The caller sets those above the blank line, and zeroes the rest. */
	name_array paths[SIDE_COUNT];
	/* None, or one for each run. The program's times and the samples are then taken from these.
	 */
	name_array native_paths[SIDE_COUNT];
	const struct metric *metrics;
	size_t metric_count; /* A later one shows only what the first hides. */
	struct profile_options options;
	struct window windows[SIDE_COUNT]; /* in place of the options' */
	bool judges_totals; /* The sides did one job, so more calls and the whole program count too.
			     */
	bool is_broken; /* A command died or ended differently, whether or not its trace shows that.
			 */
	bool passes_over_minor; /* functions, as nobody chose which to record */
	size_t looks; /* at a growing set of runs, of which this is one; 0 for a fixed set */

	enum unit unit;
	size_t run_counts[SIDE_COUNT];
	struct dated_span spans[SIDE_COUNT]; /* what the window came to in each side's first run */
	/* Their items are in order: by verdict, and then by the time that is at stake. */
	struct intern_table functions;
	struct compared_program program;
	size_t judged;	/* the functions that were timed on both sides */
	size_t notable; /* the first functions: all but the minor ones that have not changed */
	size_t verdict_counts[VERDICT_COUNT];
	name_array events; /* counted in some run */
	string_array warnings;

	struct side_warnings side_warnings;
	struct intern_table names;
	const char *first_setup;
};

static inline bool comparison_has_native_runs(const struct comparison *comparison)
{
	return comparison->native_paths[SIDE_BASE].count;
}

/* A side that ended early has not done the job that was to be compared. */
static inline bool comparison_is_void(const struct comparison *comparison)
{
	return comparison->judges_totals && comparison->program.ending_difference;
}

/* Sets what the caller of the other has set. */
void comparison_init_like(struct comparison *comparison, const struct comparison *other);
struct error *comparison_run(struct comparison *comparison);
void comparison_deinit(struct comparison *comparison);

/* The function's share of the program's time, on the side where that is larger. */
double comparison_share_of(const struct comparison *comparison,
			   const struct compared_function *function);

#endif
