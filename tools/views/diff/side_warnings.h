/* The warnings of many runs, each said once and labelled with its side. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_SIDE_WARNINGS_H
#define TSCPROF_TOOLS_VIEWS_DIFF_SIDE_WARNINGS_H

#include "base/intern.h"
#include "views/diff/change.h"

/* All zeros is empty. */
struct side_warnings {
	struct intern_table warnings;
	struct intern_table kinds;
	struct intern_table strings;
	size_t ended_runs;
};

/* Drops a warning that an earlier run of the side gave too, even if with other figures. */
void side_warnings_add(struct side_warnings *all, enum side side, const char *text);
void side_warnings_end_run(struct side_warnings *all);

void side_warnings_list(const struct side_warnings *all, string_array *lines);
void side_warnings_deinit(struct side_warnings *all);

#endif
