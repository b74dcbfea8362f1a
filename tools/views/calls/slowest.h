/* The slowest calls of a whole profile, which must have been asked to keep them. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_SLOWEST_H
#define TSCPROF_TOOLS_VIEWS_CALLS_SLOWEST_H

#include "profile/profile.h"
#include "table/document.h"

struct slow_call {
	struct call *call;
	double times_median; /* of its function; NAN where the clock cannot resolve that */
};

typedef ARRAY(struct slow_call) slow_call_array;

/*
 * Finds up to `limit` calls, the slowest first. The list never has a gap: it ends where a call
 * that was not kept might come next, and then this returns false.
 */
bool slowest_find(const struct profile *profile, size_t limit, slow_call_array *found);

/* The table "calls". */
void slowest_print(struct profile *profile, const slow_call_array *calls,
		   struct document *document);

#endif
