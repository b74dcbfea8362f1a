/* Streams the individual calls that a trace has kept, in its spool and its rings, in flat memory.
 */
#ifndef TSCPROF_TOOLS_TRACE_REPLAY_H
#define TSCPROF_TOOLS_TRACE_REPLAY_H

#include "base/progress.h"
#include "trace/refold.h"

/* An unbroken stretch of one thread's events. */
struct replay_stretch {
	const struct catalog *catalog;
	struct trace_thread thread; /* A NUL ends its name. */
	/* These two are known only at its end. */
	uint64_t first_ticks;
	uint64_t last_ticks;
};

struct replay_visitor {
	/* Returns false to pass over the stretch. */
	bool (*begin)(void *context, const struct replay_stretch *stretch);
	/* As each call ends, so children come before their parent. Its site exists. */
	void (*call)(void *context, const struct fold_call *call);
	void (*end)(void *context, const struct replay_stretch *stretch);
	void *context;
	const bool *stop;	   /* Once it is true, no more is read. */
	struct progress *progress; /* advanced by the bytes read */
};

/* A call that was entered before its stretch began is not seen. */
void replay_calls(struct trace *trace, const struct replay_visitor *visitor);

#endif
