/*
 * Makes the fold's changes all-or-nothing, whenever a kill arrives.
 *
 * The fold advances in steps, each of which counts or moves one call. A commit may fall before any
 * step, even within one event: replaying that event then simply takes its remaining steps.
 */
#ifndef TSCPROF_SHARED_FOLD_JOURNAL_H
#define TSCPROF_SHARED_FOLD_JOURNAL_H

#include "shared/fold/fold.h"

/* No step makes more journal entries than this. */
#define JOURNAL_STEP_ENTRIES 48
#define JOURNAL_NEARLY_FULL (TRACE_UNDO_ENTRIES - JOURNAL_STEP_ENTRIES)

/* Besides, each cell that a call goes into may take this many to begin an epoch. */
#define JOURNAL_TURN_ENTRIES 5
#define JOURNAL_CELLS_WITHOUT_READINGS 4

/* For whoever takes over the log of a writer that was killed. */
void journal_undo(const struct store *store, struct trace_log *log);

void journal_commit(struct fold *fold);
void journal_save_range(struct fold *fold, uint64_t offset, size_t bytes);

static inline void journal_begin_step(struct fold *fold)
{
	uint32_t cells = JOURNAL_CELLS_WITHOUT_READINGS + fold->host->reading_count;

	if (fold->state.undo_count + cells * JOURNAL_TURN_ENTRIES > JOURNAL_NEARLY_FULL)
		journal_commit(fold);
}

/* The journal's end, in a form that a loop can keep in registers. */
struct journal_pen {
	struct trace_undo *entries;
	uint32_t *shown_count;
	uint32_t count;
};

static inline struct journal_pen journal_pen(const struct fold *fold)
{
	struct trace_log *log = fold->log;

	return (struct journal_pen){ log->undo, &log->states[log->commits % 2].undo_count,
				     fold->state.undo_count };
}

/* Call it before changing the two words at `offset`, which `words` points to. */
static inline void journal_write(struct journal_pen *pen, uint64_t offset, const uint64_t *words)
{
	pen->entries[pen->count++] = (struct trace_undo){ offset, { words[0], words[1] } };
	/* Pairs with the reader's undo: the entry is whole, then counted, then the words change. */
	__atomic_store_n(pen->shown_count, pen->count, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void journal_save(struct fold *fold, uint64_t offset, const uint64_t *words)
{
	struct journal_pen pen = journal_pen(fold);

	journal_write(&pen, offset, words);
	fold->state.undo_count = pen.count;
}

static inline void *fold_at(const struct fold *fold, uint64_t offset)
{
	return store_at(fold->results.store, offset);
}

/* Of the stack of open calls. */
static inline struct trace_frame *fold_frame(const struct fold *fold, uint32_t index)
{
	return fold_at(fold,
		       fold->state.frames + index * fold_frame_bytes(fold->host->reading_count));
}

#endif
