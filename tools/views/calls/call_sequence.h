/* The calls that traces have kept, of all threads together, in the order of their entries. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_SEQUENCE_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_SEQUENCE_H

#include "base/sorter.h"
#include "load/kept_calls.h"

struct call_sequence_options {
	struct window window; /* Only the calls that overlap it. It is not moved to any interval. */
	size_t tid;	      /* 0 for any */
	size_t limit;	      /* 0 for none */
	bool wants_last;
};

struct call_sequence {
	struct call_span kept; /* of the selected functions, whatever the options say */
	uint64_t made;	       /* kept or not */
	uint64_t unstamped;    /* kept, but with no place in time */
	uint64_t matching;     /* before the limit */
	struct sorter sorter;
};

/* Deinit the sequence even after a failure. */
struct error *call_sequence_read(struct profile *profile,
				 const struct call_sequence_options *options,
				 struct call_sequence *sequence);
void call_sequence_deinit(struct call_sequence *sequence);

/* Once only. Return false to stop. */
struct error *call_sequence_visit(struct call_sequence *sequence,
				  bool (*visit)(void *context, const struct call *call),
				  void *context);

#endif
