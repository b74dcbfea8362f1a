/* Streams the individual calls that a trace has kept in its spool and rings, in flat memory. */
#ifndef TSCPROF_TOOLS_TRACE_REPLAY_H
#define TSCPROF_TOOLS_TRACE_REPLAY_H

#include "base/progress.h"
#include "trace/refold.h"

struct replay_visitor {
	/* Comes before each unbroken stretch of one thread's events. A NUL ends its name. */
	void (*begin)(void *context, const struct catalog *catalog,
		      const struct trace_thread *thread);
	/* As each call ends, so children come before their parent. Its site exists. */
	void (*call)(void *context, const struct fold *fold, const struct fold_call *call);
	void *context;
	const bool *stop;	   /* Once it is true, no more is read. */
	struct progress *progress; /* advanced by the bytes read */
};

/* A call that was entered before its stretch began is not seen. */
void replay_calls(struct trace *trace, const struct replay_visitor *visitor);

#endif
