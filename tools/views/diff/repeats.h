/* Divides traces into independent repeats of a program. The ranks of one job are one repeat. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_REPEATS_H
#define TSCPROF_TOOLS_VIEWS_DIFF_REPEATS_H

#include "base/array.h"
#include "base/error.h"

struct repeats {
	ARRAY(name_array) list;
	name_array duplicates; /* left out, since they would pass for runs that agree */
};

/* Reads only the headers. */
struct error *repeats_find(const name_array *paths, struct repeats *repeats);
void repeats_deinit(struct repeats *repeats);

#endif
