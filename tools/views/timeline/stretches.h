/* Joins a timeline's intervals into as few stretches as a screen can show. */
#ifndef TSCPROF_TOOLS_VIEWS_TIMELINE_STRETCHES_H
#define TSCPROF_TOOLS_VIEWS_TIMELINE_STRETCHES_H

#include "profile/timeline.h"

/*
 * Stretches are as equal as the intervals allow, except that none goes across one of the weightiest
 * steps of the median. Free them with timeline_deinit().
 */
void stretches_join(const interval_array *intervals, const struct figures *figures, size_t limit,
		    interval_array *stretches);

/* NAN if no call was timed. */
double interval_quantile(const struct interval *interval, double share);

struct step {
	/* The last that had enough calls; NULL if there is no step. */
	const struct interval *before;
	double factor; /* of the median: above 1 if it became slower */
	double weight; /* for choosing among steps; 0 if there is none */
};

/* Whether the median is clearly different from that of the intervals just before. */
struct step step_at(const interval_array *intervals, size_t index, const struct figures *figures);

#endif
