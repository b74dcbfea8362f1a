/* Individual calls: the slowest of a row, and those that a trace has kept. */
#ifndef TSCPROF_TOOLS_PROFILE_CALL_H
#define TSCPROF_TOOLS_PROFILE_CALL_H

#include "profile/run.h"

struct call {
	const struct thread *thread;
	const struct site *site;   /* which leads to the function */
	double start_ns;	   /* on the profile's time base; NAN if its entry has no stamp */
	double wall_ns;		   /* exit less entry with nothing subtracted, for timelines */
	double duration;	   /* in the profile's unit. Both are NAN if it was not timed. */
	enum trace_cell_kind kind; /* up to CELL_LAST_CALL_KIND */
	bool has_value;
	int64_t value;
	/* The number of calls around it. A kept call counts those entered within its stretch. */
	uint32_t depth;
	const struct path *enclosing; /* only for the slowest; NULL if it was outermost */
	/* Only for kept calls with good readings: as in the registry's `events`, NAN if not
	 * counted. */
	const double *counts;
};

/* An unbroken stretch of one thread's calls. */
struct call_stretch {
	const struct thread *thread;
	double first_ns; /* These two are known only at its end. */
	double last_ns;
};

/* Any function may be NULL. */
struct call_visitor {
	/* Returns false to pass over the stretch. */
	bool (*begin)(void *context, const struct call_stretch *stretch);
	/* As each call ends, so children come before their parent. Returns false to stop for good.
	 */
	bool (*call)(void *context, const struct call *call);
	void (*end)(void *context, const struct call_stretch *stretch);
	void *context;
	bool shows_progress; /* Leave it off while printing to a terminal. */
};

/* What the calls that were visited cover. */
struct call_span {
	uint64_t calls;
	double first_ns; /* NAN without calls */
	double last_ns;
};

struct profile;

/*
 * Streams the selected functions' kept calls, trace by trace and thread by thread, in flat memory.
 * It reads the traces again, and adds to the profile's warnings if their spools are damaged.
 */
struct error *profile_visit_calls(struct profile *profile, const struct call_visitor *visitor,
				  struct call_span *span);

#endif
