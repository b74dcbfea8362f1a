/*
 * The call tree as the exports need it: with every quantity on each node, optionally under one root
 * for each thread, process or rank, and as if only the selected functions had been recorded.
 */
#ifndef TSCPROF_TOOLS_EXPORT_STACKS_H
#define TSCPROF_TOOLS_EXPORT_STACKS_H

#include "export/export.h"

/* The counted events follow these, as in the registry's `events`. */
enum {
	QUANTITY_TIME,
	QUANTITY_CALLS,
	QUANTITY_VALUE, /* the sum of the recorded arguments or results */
	QUANTITY_FIRST_EVENT,
	MAX_QUANTITIES = QUANTITY_FIRST_EVENT + REGISTRY_MAX_EVENTS
};

struct stack_node {
	struct stack_node *parent;
	const void *subject; /* a function or, just below the root, what --by groups by */
	uintptr_t is_recursive;

	const char *name;		     /* unescaped; NULL at the root */
	const struct definition *definition; /* NULL at the root and for a group */
	ARRAY(struct stack_node *) children; /* by name */
	ARRAY(const struct row *) site_rows; /* of an outermost call, if asked for */
	double *total;			     /* its own and its descendants' */
	double self[];			     /* by quantity; only a value can be negative */
};

struct stacks {
	struct intern_table nodes; /* The root is first, and a parent precedes its children. */
	size_t quantity_count;
	const char *quantity_names[MAX_QUANTITIES]; /* NULL for one that was not recorded */
};

/* Loads the job's traces into `profile`, which must outlive the stacks. Deinit them in any case. */
struct error *stacks_load(const struct export_job *job, bool wants_sites, struct profile **profile,
			  struct stacks *stacks);
void stacks_deinit(struct stacks *stacks);

#define AUTO_STACKS CLEANUP(stacks_deinit)

static inline struct stack_node *stacks_node(const struct stacks *stacks, size_t index)
{
	return stacks->nodes.items.items[index];
}

/* NULL for calls that were only counted. */
const struct site *stack_row_site(const struct row *row);

/* The row's time or events, with what lies inside its calls. */
double stack_row_inclusive(const struct row *row, size_t quantity);

/* Finds the quantity that the job's weight names; without one, time. */
struct error *stacks_find_weight(const struct stacks *stacks, const char *weight, size_t *quantity);

#endif
