/* A thread's results: its paths and its cells. */
#ifndef TSCPROF_SHARED_FOLD_CELLS_H
#define TSCPROF_SHARED_FOLD_CELLS_H

#include "shared/fold/journal.h"
#include "shared/format/event.h"

/* Both return 0 if there is no room. */
uint32_t paths_enter(struct fold *fold, uint32_t parent, uint32_t definition);
uint32_t paths_for_value(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t value);

/* Whether a limit on paths, and not a lack of space, would refuse one below this. */
bool paths_are_full(const struct fold *fold, uint32_t parent);
bool paths_is_recursive(const struct fold *fold, uint32_t path);

/* Some values that share a path. */
struct value_span {
	uint32_t path;
	int64_t first;
	int64_t last;
};

/* Its path is what paths_for_value() would return, or 0 if that would have to add anything. */
struct value_span paths_find_value(const struct fold *fold, uint32_t parent, uint32_t definition,
				   int64_t value);

/* In a cell's record: no call within its range can enter the list of the slowest any more. */
#define CELL_SETTLED 1

static inline void cell_widen_signed(struct trace_cell *cell, int64_t amount)
{
	if (amount < (int64_t)cell->min)
		cell->min = amount;
	if (amount > (int64_t)cell->max)
		cell->max = amount;
}

/* These return the cell's offset, or 0 if there is no room. */
uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount);
uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount);
uint64_t cells_add_many(struct fold *fold, uint64_t key, uint64_t count);
uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call);

#endif
