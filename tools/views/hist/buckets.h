/* A histogram in few enough steps to be drawn. */
#ifndef TSCPROF_TOOLS_VIEWS_HIST_BUCKETS_H
#define TSCPROF_TOOLS_VIEWS_HIST_BUCKETS_H

#include "profile/figures.h"

/* The calls that took `from` or more, and less than `to`. */
struct bucket {
	double from;
	double to;
	double calls;
	double sum;
};

typedef ARRAY(struct bucket) bucket_array;

/*
 * Replaces the array's items, from finished figures. The edges are round numbers on a logarithmic
 * scale, the finest that needs at most `limit` buckets, down to one for each power of ten. None is
 * narrower than the clock's step, and a stretch without calls is one bucket.
 */
void buckets_fill(bucket_array *buckets, const struct figures *figures, size_t limit);

#endif
