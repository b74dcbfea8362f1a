/* One call: among the slowest of a row, or among those that a trace has kept. */
#ifndef TSCPROF_TOOLS_PROFILE_CALL_H
#define TSCPROF_TOOLS_PROFILE_CALL_H

#include "profile/run.h"

struct call {
	const struct thread *thread;
	const struct site *site; /* which leads to the function */
	double start_ns;	 /* on the profile's time base; NAN if its entry has no stamp */
	double wall_ns;	 /* exit less entry with nothing subtracted, for the chrome export */
	double duration; /* in the profile's unit. Both are NAN if it was not timed. */
	enum trace_cell_kind kind; /* up to CELL_LAST_CALL_KIND */
	bool has_value;
	int64_t value;
	/* The number of calls around it. A kept call counts those entered within its stretch. */
	uint32_t depth;
	const struct path *enclosing; /* only for the slowest; NULL if it was outermost */
	/*
	 * Only for kept calls with good readings: as in the registry's `events`, NAN if not
	 * counted.
	 */
	const double *counts;
};

#endif
