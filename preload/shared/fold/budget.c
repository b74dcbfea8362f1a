#include "shared/fold/budget.h"
#include "shared/fold/journal.h"

/* However much others have drawn, a thread has narrow cells up to the first, and paths up to the
 * next.
 */
#define OWN_AMPLE_BYTES (64 << 10)
#define OWN_TIGHT_BYTES (256 << 10)

/* The same for the run. Narrow cells are given up first, since a path is worth more. */
#define SHARED_AMPLE_BYTES (24 << 20)
#define SHARED_TIGHT_BYTES (32 << 20)

void budget_review(struct fold *fold)
{
	struct fold_budget *budget = &fold->budget;

	while (budget->last_block != *fold->results.last_block) {
		const struct trace_block *block = fold_at(fold, budget->last_block);

		budget->last_block = budget->last_block ? block->next : *fold->results.first_block;
		block = fold_at(fold, budget->last_block);
		budget->bytes += sizeof(*block) + block->capacity_bytes;
	}
	((struct trace_thread *)fold_at(fold, fold->state.thread))->results_bytes = budget->bytes;
	budget->room =
		fold->host->find_room ? fold->host->find_room(fold, budget->bytes) : ROOM_AMPLE;
}

void budget_close(struct fold *fold)
{
	budget_review(fold);
	if (fold->host->find_room)
		fold->host->find_room(fold, 0);
}

enum fold_room budget_draw(uint64_t *all_drawn_bytes, struct trace_thread *thread, uint64_t bytes)
{
	if (!bytes && thread->drawn_bytes)
		__atomic_sub_fetch(all_drawn_bytes,
				   __atomic_exchange_n(&thread->drawn_bytes, 0, __ATOMIC_RELAXED),
				   __ATOMIC_RELAXED);
	if (bytes <= OWN_AMPLE_BYTES)
		return ROOM_AMPLE;

	uint64_t drawn_bytes = __atomic_load_n(all_drawn_bytes, __ATOMIC_RELAXED);

	if (drawn_bytes >= SHARED_TIGHT_BYTES)
		return bytes <= OWN_TIGHT_BYTES ? ROOM_TIGHT : ROOM_NONE;
	if (bytes > OWN_AMPLE_BYTES + thread->drawn_bytes) {
		uint64_t more_bytes = bytes - OWN_AMPLE_BYTES - thread->drawn_bytes;

		/* In this order, a kill can leave too much drawn, but never too much to give back.
		 */
		__atomic_add_fetch(all_drawn_bytes, more_bytes, __ATOMIC_RELAXED);
		__atomic_add_fetch(&thread->drawn_bytes, more_bytes, __ATOMIC_RELEASE);
	}
	return drawn_bytes < SHARED_AMPLE_BYTES ? ROOM_AMPLE : ROOM_TIGHT;
}
