/* Finds the code that a user means by a function's name. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SEARCH_H
#define TSCPROF_TOOLS_ANNOTATE_SEARCH_H

#include "annotate/body.h"

/*
 * `wanted` is a pattern, a name as reports print it, or an address; any may end in @library. Gives
 * at least one body, the hottest first, or fails.
 */
struct error *search_bodies(struct sample_set *set, const char *wanted, body_array *bodies);

#endif
