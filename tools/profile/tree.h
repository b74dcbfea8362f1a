/* The nesting of wrapped calls, over all threads. */
#ifndef TSCPROF_TOOLS_PROFILE_TREE_H
#define TSCPROF_TOOLS_PROFILE_TREE_H

#include "profile/row.h"

struct tree_node {
	const struct path *path; /* NULL at the root. It names the function. */
	/* The calls that open this path: counts and sums, but no histogram. NULL if none is known.
	 */
	const struct row *row;
	struct tree_node *parent;
	ARRAY(struct tree_node *) children; /* the largest total first */
	uint64_t calls;
	double self; /* never negative */
	/* Its own and all its descendants' self time, which holds for unfinished calls and
	 * recursion. */
	double total;
};

struct tree {
	struct row_table rows;	 /* The subject of each is a struct path. */
	struct tree_node *nodes; /* the root, then by path number: parents come before children */
	size_t count;
};

void tree_finish(struct tree *tree, const struct registry *registry);
void tree_deinit(struct tree *tree);

#endif
