/*
 * Chooses the tuples that have paths of their own: a function's first ones, and any later one that
 * costs a notable part of what all the others do. The others share one path.
 */
#ifndef TSCPROF_SHARED_FOLD_COSTLY_H
#define TSCPROF_SHARED_FOLD_COSTLY_H

#include "shared/fold/fold.h"

/* Says what some calls with this tuple took, before they are counted. */
void costly_offer(struct fold *fold, uint32_t definition, uint64_t key, uint64_t ticks);

bool costly_is_kept(const struct fold *fold, uint32_t definition, uint64_t key);

/* Like paths_for_value(). A tuple that is just one size is grouped like any size. */
uint32_t costly_path(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t key);

/* For a fold that carries on a stream: pass each cell, after its path. */
void costly_recall(struct fold *fold, const struct trace_cell *cell);

#endif
