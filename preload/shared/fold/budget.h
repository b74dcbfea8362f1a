/* How much a thread's results may still grow, and in what detail. */
#ifndef TSCPROF_SHARED_FOLD_BUDGET_H
#define TSCPROF_SHARED_FOLD_BUDGET_H

#include "shared/fold/fold.h"

/* Counts the blocks that the results have gained, and asks the host again. */
void budget_review(struct fold *fold);

/* What has ended is bounded by merging, and so leaves the budget to the threads that run. */
void budget_close(struct fold *fold);

static inline enum fold_room budget_room(struct fold *fold)
{
	if (fold->budget.last_block != *fold->results.last_block)
		budget_review(fold);
	return fold->budget.room;
}

/*
 * The answer for a thread whose results take so many bytes. What exceeds its own allowance is drawn
 * from a budget that it shares with others. With 0 bytes, it gives all that back.
 */
enum fold_room budget_draw(uint64_t *all_drawn_bytes, struct trace_thread *thread, uint64_t bytes);

#endif
