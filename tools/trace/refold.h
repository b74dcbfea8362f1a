/* Runs the recorder's own fold over one thread's events, in the reader's memory. */
#ifndef TSCPROF_TOOLS_TRACE_REFOLD_H
#define TSCPROF_TOOLS_TRACE_REFOLD_H

#include "shared/fold/fold.h"
#include "trace/trace.h"

struct refold {
	struct store store; /* first, so that its allocator can find the rest */
	ARRAY(void *) allocations;
	struct trace_log log;
	uint64_t thread;       /* offset in the store */
	struct fold_host host; /* The owner may add the optional callbacks. */
	struct fold fold;      /* Its context is this struct. */
	const struct catalog *catalog;
	void *owner;
};

/* The fold has begun the thread, and is ready for events. */
struct refold *refold_create(const struct trace *trace, const struct catalog *catalog,
			     const struct trace_thread *thread, void *owner);
void refold_destroy(struct refold *refold);

/* Takes a copy, which fold_end_thread() then counts. */
void refold_adopt_countdowns(struct refold *refold, const struct extent *countdowns);

#endif
