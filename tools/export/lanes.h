/*
 * Spreads one thread's slices of time over lanes, so that those in a lane nest or lie apart.
 * Viewers drop any other, and the calls of coroutines and overlapping regions would be such.
 */
#ifndef TSCPROF_TOOLS_EXPORT_LANES_H
#define TSCPROF_TOOLS_EXPORT_LANES_H

#include "base/array.h"
#include <stdint.h>

struct slice {
	int64_t start;
	int64_t end;
};

struct side_lane {
	struct slice last;
	int64_t last_parent_start;
	int64_t earlier_end; /* of whatever came before `last` */
	size_t next;	     /* The lanes form a ring, in the order in which they were used. */
};

/* All zeros is empty. */
struct lanes {
	ARRAY(struct slice) outermost; /* in lane 0, in order */
	ARRAY(struct side_lane) sides;
	size_t newest_side;
};

/*
 * Returns the slice's lane, which is 0 if it fits there. Slices should come in the order of their
 * ends; any that does not may take a lane needlessly.
 *
 * No later slice is expected to start between `parent_start` and this one's end. So those there are
 * remembered as one, and memory grows only with the depth of nesting.
 */
size_t lanes_place(struct lanes *lanes, struct slice slice, int64_t parent_start);

void lanes_deinit(struct lanes *lanes);

#endif
