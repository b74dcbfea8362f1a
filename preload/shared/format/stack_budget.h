/* How many frames of stacks the catalogs of a run may hold. */
#ifndef TSCPROF_SHARED_FORMAT_STACK_BUDGET_H
#define TSCPROF_SHARED_FORMAT_STACK_BUDGET_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* A process may always have this many. The rest it draws from the header's `drawn_stacks`. */
#define OWN_STACKS 2048

/* Each kind of stack is added until the run has drawn so many. */
enum stack_claim {
	CLAIM_ANY_STACK = 768 << 10,
	CLAIM_SHORT_STACK = 896 << 10, /* in place of one of those */
	CLAIM_SLOW_STACK = 1000 << 10,
};

/* `count` is that of the process's own catalog, and `inherited` that of its ancestors'. */
static inline bool stack_budget_allows(const struct trace_header *header, uint32_t inherited,
				       uint32_t count, enum stack_claim claim)
{
	return inherited + count < TRACE_MAX_STACKS - 2 * TRACE_MAX_STACK_FRAMES &&
	       (count < OWN_STACKS ||
		__atomic_load_n(&header->drawn_stacks, __ATOMIC_RELAXED) < claim);
}

/* Call it before adding one more, so that a kill can never leave too much to give back. */
static inline void stack_budget_draw(struct trace_header *header, uint32_t count)
{
	if (count >= OWN_STACKS)
		__atomic_add_fetch(&header->drawn_stacks, 1, __ATOMIC_RELAXED);
}

static inline void stack_budget_give_back(struct trace_header *header, uint32_t count)
{
	if (count > OWN_STACKS)
		__atomic_sub_fetch(&header->drawn_stacks, count - OWN_STACKS, __ATOMIC_RELAXED);
}

#endif
