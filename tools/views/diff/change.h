/* Decides whether a function's figure differs between two sets of runs. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_CHANGE_H
#define TSCPROF_TOOLS_VIEWS_DIFF_CHANGE_H

#include "base/array.h"
#include <stdbool.h>

/* The chance of any false verdict of slower or faster, in a whole comparison. */
#define CHANGE_RISK 0.05
/* A function is the same if its whole interval lies within this share. */
#define CHANGE_SAME_WITHIN 0.05
/* With fewer runs in all, a measured spread gives intervals too wide for any use. */
#define CHANGE_LEAST_RUNS 6
/* How much a run is then taken to vary. */
#define CHANGE_ASSUMED_NOISE 0.10

enum side {
	SIDE_BASE,
	SIDE_NEW,
	SIDE_COUNT
};

/* What one run says of one function. */
struct observation {
	double value;
	double resolution; /* A difference this small may be the clock's or the probe's. */
	/* like the value, but without the calls that an interruption could stretch */
	double steady;
	double doubt; /* what interruptions may have added even to `steady` */
	double bias;  /* the share by which all runs of one side may be off together */
};

typedef ARRAY(struct observation) observation_array;

/* In the order in which people want to see them. */
enum verdict {
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_ONLY_NEW,
	VERDICT_ONLY_BASE,
	VERDICT_INCONCLUSIVE,
	VERDICT_SAME,
	VERDICT_COUNT
};

extern const char *const verdict_names[VERDICT_COUNT];

struct change {
	double typical[SIDE_COUNT];	/* NAN for a side without observations */
	bool is_unresolved[SIDE_COUNT]; /* Some run lay below its resolution, and counts as that. */
	/* These three are shares of the base, such as 0.1 for 10% slower, or NAN. */
	double estimate;
	double low;
	double high;
	bool is_noise_assumed;
	enum verdict verdict;
};

static inline bool change_is_decisive(const struct change *change)
{
	return change->verdict == VERDICT_SLOWER || change->verdict == VERDICT_FASTER;
}

/* The same observation, of `factor` times as many calls. */
struct observation observation_scaled(struct observation observation, double factor);

/* The interval misses the truth with probability `risk`. */
struct change change_judge(const observation_array sides[SIDE_COUNT], double risk);

/*
 * One function's part of CHANGE_RISK, among `count` that are judged together. The parts add up to
 * the whole, and most of it goes to the functions with a large share of the time.
 */
double change_risk(double share_of_time, size_t count);

#endif
