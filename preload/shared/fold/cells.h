/* A thread's cells, and which of them a call goes to. */
#ifndef TSCPROF_SHARED_FOLD_CELLS_H
#define TSCPROF_SHARED_FOLD_CELLS_H

#include "shared/fold/journal.h"
#include "shared/format/event.h"

static inline void cell_widen_signed(struct trace_cell *cell, int64_t amount)
{
	if (amount < (int64_t)cell->min)
		cell->min = amount;
	if (amount > (int64_t)cell->max)
		cell->max = amount;
}

/*
 * The path for all the cells of a call that is made with `parent` open. Past the budget it is a cut
 * one, unless the call needs no new cell.
 */
uint32_t cells_path(struct fold *fold, const struct fold_call *call, uint32_t parent);

/* The same, but never a cut path in place of a whole one. */
uint32_t cells_uncut_path(struct fold *fold, const struct fold_call *call, uint32_t parent);

static inline uint64_t key_of_call(const struct fold_call *call, uint32_t path, unsigned kind,
				   uint32_t bucket)
{
	return cell_key_with_rarity(cell_key(path, call->site, kind, bucket), call->rarity);
}

/* Adds another thread's cell under this key. It is one step, which the caller begins. */
bool cells_absorb(struct fold *fold, uint64_t key, const struct trace_cell *cell);

/* For a fold that carries on a stream: indexes the cell at this offset. */
bool cells_recall(struct fold *fold, uint64_t offset);

/* These return the cell's offset, or 0 if there is no room. */
uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount);
uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount);
uint64_t cells_add_many(struct fold *fold, uint64_t key, uint64_t count);
uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call);

#endif
