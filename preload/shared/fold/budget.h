/* How much a thread's results may still grow, and in what detail. */
#ifndef TSCPROF_SHARED_FOLD_BUDGET_H
#define TSCPROF_SHARED_FOLD_BUDGET_H

#include "shared/fold/fold.h"

/* Counts the blocks that the results have gained, and asks the host again. */
void budget_review(struct fold *fold);

static inline enum fold_room budget_room(struct fold *fold)
{
	if (fold->budget.last_block != *fold->results.last_block)
		budget_review(fold);
	return fold->budget.room;
}

/*
 * The answer for a running thread whose results take so many bytes. What exceeds its own allowance
 * is drawn from the run's budget, and added to its `drawn_bytes`.
 */
enum fold_room budget_draw(struct trace_header *header, struct trace_thread *thread,
			   uint64_t bytes);

#endif
