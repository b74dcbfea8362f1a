/*
 * The call tree, for the views and the exports alike: how the wrapped calls nest, with every
 * quantity on each node.
 *
 * If stacks are wanted, a node lists its calls by stack. In a tree with a split, which is for an
 * export, those calls are then moved below nodes for their real callers.
 */
#ifndef TSCPROF_TOOLS_PROFILE_TREE_H
#define TSCPROF_TOOLS_PROFILE_TREE_H

#include "profile/split.h"

struct profile;

/* The counted events follow these, as in the registry's `events`. */
enum {
	QUANTITY_TIME,
	QUANTITY_CALLS,
	QUANTITY_VALUE, /* the sum of the recorded arguments or results */
	QUANTITY_FIRST_EVENT,
	MAX_QUANTITIES = QUANTITY_FIRST_EVENT + REGISTRY_MAX_EVENTS
};

struct tree_node {
	struct tree_node *parent;
	/*
	 * A struct function, or a tree_split's group or value. Among real callers, the name or else
	 * the frame.
	 */
	const void *subject;
	uintptr_t is_recursive;

	const char *name; /* unescaped; NULL at the root */
	const struct definition
		*definition;		 /* NULL at the root, for a group and for a mere caller */
	const struct stack_frame *frame; /* of such a caller, if lines are wanted */
	ARRAY(struct tree_node *) children;  /* by name */
	ARRAY(const struct row *) site_rows; /* of an outermost call, if the split asks for sites */
	ARRAY(const struct row *) stack_rows; /* all its rows, if any has a stack or a leaf */
	/* Its own and its descendants'. Unlike a row's total, this covers unfinished calls too. */
	double *total;
	bool is_estimate; /* Some of its own calls or its callers' were skipped. */
	bool is_bound;	  /* Its time is only known to be at most so much. */
	double self[];	  /* by quantity; only a value can be negative */
};

/* How an export divides the calls. All zeros keeps them together. */
struct tree_split {
	/* The thread, process or run under whose own root the calls go. It may return NULL. */
	const void *(*group_of)(const struct origin *origin);
	/* The caller frees the name. */
	char *(*name_group)(const struct profile *profile, const void *group);
	bool wants_sites;  /* only without groups */
	bool wants_values; /* only without either: each gets a leaf below its function */
};

struct tree {
	struct row_table rows;	   /* what the nodes are made from: see tree_parts() */
	struct intern_table nodes; /* The root is first, and a parent precedes its children. */
	bool has_stacks;
	size_t quantity_count;
	const char *quantity_names[MAX_QUANTITIES]; /* NULL for one that was not recorded */
};

/* The parts under which the tally files some calls in the tree's rows. `split` may be NULL. */
struct parts tree_parts(const struct tree_split *split, const struct origin *origin,
			bool is_recursive);

/* Makes the nodes of the profile's tree, once its rows are complete. */
void tree_build(struct profile *profile);
void tree_deinit(struct tree *tree);

static inline struct tree_node *tree_node_at(const struct tree *tree, size_t index)
{
	return tree->nodes.items.items[index];
}

/* For one of a node's `site_rows`. NULL for calls that were only counted. */
static inline const struct site *tree_row_site(const struct row *row)
{
	return (const struct site *)(uintptr_t)row->parts.of[0].kind;
}

/* For one of a node's `stack_rows`. It may be NULL. */
static inline const struct stack *tree_row_stack(const struct row *row)
{
	return row->parts.of[1].subject;
}

/* The row's quantity. Time and events include what lies inside its calls. */
double tree_row_inclusive(const struct row *row, size_t quantity);

/* Finds the quantity that --weight names; without one, time. */
struct error *tree_find_weight(const struct tree *tree, const char *weight, size_t *quantity);

#endif
