#include "shared/fold/journal.h"
#include <string.h>

void journal_save_range(struct fold *fold, uint64_t offset, size_t bytes)
{
	const size_t entry_bytes = sizeof(fold->log->undo->words);

	for (size_t done = 0; done < bytes; done += entry_bytes) {
		/* An odd last word is saved together with the word before it. */
		uint64_t at = offset + (done + entry_bytes <= bytes ? done : bytes - entry_bytes);

		journal_save(fold, at, fold_at(fold, at));
	}
}

static void update_thread(struct fold *fold)
{
	struct trace_thread *thread = fold_at(fold, fold->state.thread);
	uint64_t ticks = (fold->state.sums.overhead_ticks_q16 - fold->noted_overhead_q16) >>
			 TRACE_FRACTION_BITS;

	thread->overhead_ticks += ticks;
	fold->noted_overhead_q16 += Q16(ticks);
	if (fold->last_ticks > thread->last_ticks)
		thread->last_ticks = fold->last_ticks;
}

void journal_commit(struct fold *fold)
{
	struct trace_log *log = fold->log;
	uint64_t commits = log->commits + 1;

	fold->state.undo_count = 0;
	log->states[commits % 2] = fold->state;
	/* Pairs with the reader's load of `commits`: a state is whole before it is in force. */
	__atomic_store_n(&log->commits, commits, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	fold->committed_depth = fold->state.depth;
	if (fold->state.thread)
		update_thread(fold);
}

void journal_undo(const struct store *store, struct trace_log *log)
{
	for (uint32_t i = log->states[log->commits % 2].undo_count; i--;)
		memcpy(store_at(store, log->undo[i].offset), log->undo[i].words,
		       sizeof(log->undo->words));
}
