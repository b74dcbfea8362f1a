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

/*
 * The row, of a profile that holds one run or one job, must have timed calls. The value is NAN if
 * the event was not counted.
 */
struct observation metric_observe(const struct metric *metric, const struct profile *profile,
				  const struct row *row);

#endif
