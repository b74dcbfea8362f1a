/* Divides traces into independent repeats of a program. The ranks of one job are one repeat. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_REPEATS_H
#define TSCPROF_TOOLS_VIEWS_DIFF_REPEATS_H

#include "base/array.h"
#include "base/error.h"

typedef ARRAY(const char *) path_array;

struct repeats {
	ARRAY(path_array) list;
	path_array duplicates; /* left out, since they would pass for runs that agree */
};

/* Reads only the headers. */
struct error *repeats_find(const path_array *paths, struct repeats *repeats);
void repeats_deinit(struct repeats *repeats);

#endif
