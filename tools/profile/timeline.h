/* Divides a row's figures among the intervals of the time axis. */
#ifndef TSCPROF_TOOLS_PROFILE_TIMELINE_H
#define TSCPROF_TOOLS_PROFILE_TIMELINE_H

#include "profile/profile.h"

struct interval {
	struct time_span span;
	uint32_t first_moment;
	uint64_t calls;
	double timed;
	double total; /* NAN if the row has none */
	struct histogram histogram;
};

/* In order, and without gaps. */
typedef ARRAY(struct interval) interval_array;

/*
 * The intervals of the profile's window, with finished histograms. Their calls and totals add up to
 * the row's, except for calls that left no event. The profile must have been made for a timeline.
 */
void timeline_divide(const struct profile *profile, const struct row *row,
		     interval_array *intervals);
void timeline_deinit(interval_array *intervals);

#endif
