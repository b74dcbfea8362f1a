/* One call: among the slowest of a row, or among those that a trace has kept. */
#ifndef TSCPROF_TOOLS_PROFILE_CALL_H
#define TSCPROF_TOOLS_PROFILE_CALL_H

#include "base/map.h"
#include "profile/window.h"
#include <math.h>

struct inside;
struct stack;
struct value;

struct call {
	const struct thread *thread;
	const struct site *site; /* which leads to the function */
	uint64_t start_ticks;
	double start_ns; /* on the profile's time base; NAN if its entry has no stamp */
	double wall_ns;	 /* exit less entry with nothing subtracted, for the chrome export */
	double duration; /* in the profile's unit. Both are NAN if it was not timed. */
	double net;	 /* that, less the profiler's time inside it even if it is raw */
	double children; /* the part of that in timed calls directly inside it; NAN if unknown */
	uint32_t nested_calls;	   /* timed calls inside it, at any depth, or CALLS_UNKNOWN */
	enum trace_cell_kind kind; /* up to CELL_LAST_CALL_KIND */
	bool is_glimpsed; /* It was skipped, and timed from the first look inside it to the last. */
	bool has_value;
	int64_t value;
	const struct value *values; /* in place of those two, unless it is just one integer */
	/* The number of calls around it. A kept call counts those entered within its stretch. */
	uint32_t depth;
	double parent_start_ns; /* only for kept calls; NAN if none is around it in its stretch */
	const struct path *enclosing; /* only for the slowest; NULL if it was outermost */
	const struct stack *stack;    /* only for the slowest and open ones, if it was recorded */
	/*
	 * Only for kept calls with good readings: as in the registry's `events`, NAN if not
	 * counted.
	 */
	const double *counts;
	struct inside *inside; /* only for the slowest, if asked for and kept */
};

/* The same for one call wherever it is read from, and all but surely for no other. Never 0. */
static inline uint64_t call_key(const struct call *call)
{
	uint64_t place = word_hash(word_hash((uintptr_t)call->thread) + (uintptr_t)call->site);

	return place + call->start_ticks ?: 1;
}

/* For calls of one thread. A tail call ends with its caller, and is inside it. */
static inline bool call_lies_inside(const struct call *call, const struct call *outer)
{
	return call->start_ticks >= outer->start_ticks &&
	       call->start_ns <= outer->start_ns + outer->wall_ns &&
	       !(call->wall_ns > outer->wall_ns) && call_key(call) != call_key(outer);
}

/* Whether a call that has a start lies partly in this stretch of the time base. */
static inline bool call_overlaps(const struct call *call, struct time_span span)
{
	return round(call->start_ns) <= span.to_ns &&
	       round(call->start_ns + fmax(call->wall_ns, 0)) >= span.from_ns;
}

#endif
