/* The individual calls that traces have kept, read again once their profile is made. */
#ifndef TSCPROF_TOOLS_LOAD_KEPT_CALLS_H
#define TSCPROF_TOOLS_LOAD_KEPT_CALLS_H

#include "profile/profile.h"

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

/*
 * Streams the selected functions' kept calls, trace by trace and thread by thread, in flat memory.
 * It reads the traces again, and adds to the profile's warnings if their spools are damaged.
 */
struct error *profile_visit_calls(struct profile *profile, const struct call_visitor *visitor,
				  struct call_span *span);

#endif
