/* The calls that traces have kept, of all threads together, in the order of their entries. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_SEQUENCE_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_SEQUENCE_H

#include "profile/profile.h"
#include "base/sorter.h"

struct timeline_options {
	double from_ns; /* Only the calls that overlap this stretch of the time base. */
	double to_ns;
	size_t tid;   /* 0 for any */
	size_t limit; /* 0 for none */
	bool wants_last;
};

struct timeline {
	struct call_span kept; /* of the selected functions, whatever the options say */
	uint64_t made;	       /* kept or not */
	uint64_t unstamped;    /* kept, but with no place in time */
	uint64_t matching;     /* before the limit */
	struct sorter sorter;
};

/* Deinit the timeline even after a failure. */
struct error *timeline_read(struct profile *profile, const struct timeline_options *options,
			    struct timeline *timeline);
void timeline_deinit(struct timeline *timeline);

/* Once only. Return false to stop. */
struct error *timeline_visit(struct timeline *timeline,
			     bool (*visit)(void *context, const struct call *call), void *context);

#endif
