/* The figures by which runs can be compared. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_METRIC_H
#define TSCPROF_TOOLS_VIEWS_DIFF_METRIC_H

#include "profile/profile.h"
#include "views/diff/change.h"

struct metric {
	const char *name;
	size_t offset; /* in struct statistics */
	enum {
		METRIC_MEAN,
		METRIC_SUM,
		METRIC_ONE_CALL,
		METRIC_EVENT /* The name is a counted event's, and the figure is per call. */
	} kind;
};

/*
 * The last has no name. The first three are compared by default: the trimmed mean is the most
 * precise, the median withstands a busy machine, and the mean sees the tail.
 */
#define USUAL_METRIC_COUNT 3
extern const struct metric metrics[];

/* Returns NULL if there is none of that name. */
const struct metric *metric_named(const char *name);

/* How well the probe's cost is known. */
#define PROBE_DOUBT_NS 0.5
/* What a run can lose to the scheduler or the disk, in any one place. */
#define INTERRUPTION_NS 20e6
#define CLOCK_RATE_BIAS 0.005

static inline double run_unit_per_ns(const struct run *run)
{
	return run->unit_per_tick * (run->clock.ticks_per_ns.value ?: 1);
}

/*
 * The row, of a profile that holds one run or one job, must have timed calls. The value is NAN if
 * the event was not counted.
 */
struct observation metric_observe(const struct metric *metric, const struct profile *profile,
				  const struct row *row);

#endif
