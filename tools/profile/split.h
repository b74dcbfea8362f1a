/* The ways of dividing a function's calls among several rows. */
#ifndef TSCPROF_TOOLS_PROFILE_SPLIT_H
#define TSCPROF_TOOLS_PROFILE_SPLIT_H

#include "profile/row.h"
#include "profile/stack.h"
#include "profile/value.h"

/* What some calls have in common. Calls that were only counted have no thread, site or value. */
struct origin {
	struct registry *registry;
	const struct process *process;
	const struct thread *thread;
	const struct site *site;
	const struct path *enclosing; /* the calls around them, if a tree is wanted */
	const struct value *values;   /* These two may be NULL. */
	const struct stack *stack;
	size_t stack_depth; /* as in the profile's options */
};

struct split {
	struct part (*part_of)(const struct origin *origin);
	/* Optional. May merge rows once all of them are known. */
	void (*regroup)(struct registry *registry, struct row_table *table, size_t key);
	bool divides_threads; /* One thread's calls of a function may be in several rows. */
};

/* The keys of --by, in the order given. */
struct split_keys {
	const struct split *of[MAX_SPLIT_KEYS];
	size_t count;
};

/* Returns the key's index among a row's parts, or -1. */
int split_keys_find(const struct split_keys *keys, const struct split *split);
bool split_keys_divide_threads(const struct split_keys *keys);
struct parts split_keys_parts(const struct split_keys *keys, const struct origin *origin);

static inline bool split_keys_have(const struct split_keys *keys, const struct split *split)
{
	return split_keys_find(keys, split) >= 0;
}

extern const struct split split_by_site;    /* The subject is a struct place, */
extern const struct split split_by_thread;  /* a struct thread, */
extern const struct split split_by_process; /* a struct process, */
extern const struct split split_by_stack;   /* a struct caller, */
extern const struct split split_by_library; /* or the path of the calling object. */
extern const struct split split_by_rank;    /* The kind is PART_NUMBER, if there is a rank. */
extern const struct split
	split_by_value; /* The subject is a struct value, and a size is a number too. */

enum part_kind {
	PART_NUMBER = 1,
};

#endif
