/* A thread's paths, as tally_nesting.c and tally_unfinished.c see them. */
#ifndef TSCPROF_TOOLS_TALLY_TALLY_STEPS_H
#define TSCPROF_TOOLS_TALLY_TALLY_STEPS_H

#include "tally/tally_parts.h"

/* One path of the thread. Step 0 is the empty one. */
struct step {
	const struct function *function; /* NULL for the empty path and for a value */
	const struct path *path;
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t first_group; /* 1 + its index */
	bool is_recursive;

	/* The calls that open this path */
	double returned;
	double unfinished;
	double opening_ticks;
	double first_opening_ticks; /* of those that come straight from the parent path */
	double claimed_net_ticks;   /* of the timed ones' children */

	/* The calls made while it is open */
	double inner_ticks;
	double inner_net_ticks;
	double inner_timed;
	double inner_correction_ticks; /* their reported time less their net time */
	double unreturned_share;       /* of their time, under calls that never returned */
};

/* Sets each `unreturned_share`, and adds that share of the inner time to the parent's. */
void pass_up_unreturned(const struct tally *tally, struct step *steps);

/* The share of a group's time that is inside no returned call of the same function. */
double outermost_share(const struct step *steps, const struct group *group);

#endif
