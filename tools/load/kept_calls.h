/* The individual calls that traces have kept, read again once their profile is made. */
#ifndef TSCPROF_TOOLS_LOAD_KEPT_CALLS_H
#define TSCPROF_TOOLS_LOAD_KEPT_CALLS_H

#include "profile/profile.h"

/* Either function may be NULL. */
struct call_visitor {
	/* Comes before each unbroken stretch of one thread's calls. */
	void (*begin)(void *context);
	/* As each call ends, so children come before their parent. Returns false to stop. */
	bool (*call)(void *context, const struct call *call);
	void *context;
	bool wants_all;	     /* and not just the selected functions */
	bool shows_progress; /* Leave it off while printing to a terminal. */
};

/* What the calls that were visited cover. */
struct call_span {
	uint64_t calls;
	double first_ns; /* NAN without calls */
	double last_ns;
};

/*
 * Streams the selected functions' kept calls, trace by trace and thread by thread, in flat memory.
 * It reads the traces again, and adds to the profile's warnings if their spools are damaged.
 */
struct error *profile_visit_calls(struct profile *profile, const struct call_visitor *visitor,
				  struct call_span *span);

#endif
