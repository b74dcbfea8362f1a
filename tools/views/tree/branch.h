/* Walks a profile's call tree from the selected functions, towards their callees or callers. */
#ifndef TSCPROF_TOOLS_VIEWS_TREE_BRANCH_H
#define TSCPROF_TOOLS_VIEWS_TREE_BRANCH_H

#include "profile/profile.h"

/*
 * Top-down, the calls of the named function made inside the parent branch. Bottom-up, those calls
 * of the root's function that were made inside this chain of callers.
 */
struct branch {
	const char *name;
	const char *location; /* of the call, for a caller in a stack; may be NULL */
	bool is_recursive;    /* The function is already open further out. Top-down only. */
	uint64_t calls;
	double total;
	double self;
	double weight; /* the total of the walk's quantity */
	bool is_estimate;
	bool self_is_estimate;
	bool is_bound;

	uint64_t number; /* from 1, in the order of the walk */
	uint64_t parent; /* 0 for a root */
	size_t depth;	 /* 0 for a root */
	bool is_last;	 /* of its parent's children that are visited */
};

struct branch_walk {
	bool is_bottom_up;
	size_t max_depth; /* in levels; 0 for any */
	size_t quantity;
	double least_weight;
	bool is_for_people; /* It passes over the minor frames of stacks. */
	/* Parents come before their children, and larger weights before smaller ones. */
	void (*visit)(void *context, const struct branch *branch);
	void *context;
};

/* The profile needs its tree. Returns how many branches were cut off for their small weights. */
uint64_t branches_walk(const struct profile *profile, const struct branch_walk *walk);

/* The largest weight of any root. */
double branches_largest_weight(const struct profile *profile, const struct branch_walk *walk);

#endif
