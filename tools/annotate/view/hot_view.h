/* Prints the sampled functions: all of them, or what the first screen says of those not timed. */
#ifndef TSCPROF_TOOLS_ANNOTATE_VIEW_HOT_VIEW_H
#define TSCPROF_TOOLS_ANNOTATE_VIEW_HOT_VIEW_H

#include "annotate/hot.h"
#include "table/document.h"

/* The first screen names no function with a smaller share of the samples. */
#define HOT_NOTABLE_PERCENT 3

/* `top` is 0 for all. */
void hot_print(const struct hot *hot, size_t top, struct document *document);

/* Prints nothing if there are too few samples to go by. */
void hot_print_untimed(const struct hot *hot, const struct profile *profile,
		       struct document *document);

#endif
