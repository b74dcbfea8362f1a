/* The slowest calls of a whole profile, which must have been asked to keep them. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_SLOWEST_H
#define TSCPROF_TOOLS_VIEWS_CALLS_SLOWEST_H

#include "profile/profile.h"
#include "views/calls/call_table.h"

struct slow_call {
	struct call *call;
	double times_median; /* of its function; NAN where the clock cannot resolve that */
};

typedef ARRAY(struct slow_call) slow_call_array;

struct slow_call slow_call_of(const struct row *row, struct call *call);

/*
 * Finds up to `limit` calls, the slowest first. The list never has a gap: it ends where a call
 * that was not kept might come next, and then this returns false.
 */
bool slowest_find(const struct profile *profile, size_t limit, slow_call_array *found);

/* One row of a table of SLOWEST_FIRST. */
void slowest_add(struct call_table *table, struct slow_call slow);

/* The table "calls". */
void slowest_print(struct profile *profile, const slow_call_array *calls,
		   struct document *document);

#endif
