/* The call tree, as the table "tree". */
#ifndef TSCPROF_TOOLS_VIEWS_TREE_TREE_VIEW_H
#define TSCPROF_TOOLS_VIEWS_TREE_TREE_VIEW_H

#include "table/document.h"
#include "views/tree/branch.h"

/* Takes the walk's limits and direction. Returns what branches_walk() does. */
uint64_t tree_view_print(const struct profile *profile, struct branch_walk walk,
			 struct document *document);

#endif
