/* Splits that give each chain of open calls a row of its own. For stacks.c. */
#ifndef TSCPROF_TOOLS_EXPORT_STACK_ROWS_H
#define TSCPROF_TOOLS_EXPORT_STACK_ROWS_H

#include "export/stacks.h"

struct stack_split {
	const struct split *by; /* the value of --by that it serves */
	struct split split;
	/* The caller frees the name. NULL without --by. */
	char *(*name_group)(const struct profile *profile, const void *group);
};

/* Returns NULL if stacks cannot be grouped that way. Sites are had only without groups. */
const struct stack_split *stack_split_for(const struct split *by, bool wants_sites);

static inline const struct path *stack_row_enclosing(const struct row *row)
{
	return row->part.subject;
}

/* A thread, a process, a run or NULL. */
static inline const void *stack_row_group(const struct row *row)
{
	return (const void *)(uintptr_t)row->part.kind;
}

#endif
