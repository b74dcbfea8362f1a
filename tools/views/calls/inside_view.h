/* The calls inside slow calls: drawn as trees, nested in JSON, or as one table of CSV. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_INSIDE_VIEW_H
#define TSCPROF_TOOLS_VIEWS_CALLS_INSIDE_VIEW_H

#include "table/document.h"
#include "views/calls/slowest.h"

/* In place of the table of the slowest calls. Each must have an arranged inside. */
void inside_view_print(struct profile *profile, const slow_call_array *calls,
		       struct document *document);

/* The tables "inside" and "left_out" of one call, for people. The columns are those of AS_TREE. */
void inside_view_draw(struct call_table *table, const struct inside *inside);

#endif
