/*
 * When a thread's calls ended. The fold goes through epochs, each of which is the newest interval
 * of the time grid. A cell knows the epoch of its last use. When it is first used in a later one,
 * what it gained in the old one is added to a history. So nothing happens at the turn of an epoch,
 * and a thread that lives within one has no history at all.
 */
#ifndef TSCPROF_SHARED_FOLD_HISTORY_H
#define TSCPROF_SHARED_FOLD_HISTORY_H

#include "shared/fold/journal.h"
#include "shared/format/history_entry.h"

/* For a fold whose stream is new, or is about to be recalled. */
void history_forget(struct fold *fold);

/* Moves the fold on to the epoch of these ticks, unless it is there or further already. */
void history_enter_epoch(struct fold *fold, uint64_t ticks);

/*
 * Enters the epoch of the first call that ends among these events. Returns where the events of
 * that epoch end, which is after the first of them at least.
 */
const struct trace_event *history_next_epoch(struct fold *fold, const struct trace_event *first,
					     const struct trace_event *end);

/* Call it before adding to a cell of an earlier epoch, in the same step. */
void history_turn_cell(struct fold *fold, uint64_t cell_offset);

/*
 * The rest is for going on with another fold's stream, and for adding one thread's results to
 * another's. First enter an epoch that is no earlier than any in those records.
 */

/* Takes each history of the stream, also the unused ones. Returns false without memory. */
bool history_recall(struct fold *fold, uint64_t history_offset);

/*
 * Each of these two is part of a step. They return false, and change nothing, if there is no room.
 * `key` is the source's, with this thread's numbers for its path and site.
 */
bool history_absorb(struct fold *fold, uint64_t key, struct history_walk entries);

/* For cells_absorb(). Adds all of the source's sums to this cell, whose range holds them. */
bool history_absorb_cell(struct fold *fold, uint64_t cell_offset, const struct trace_cell *source);

#endif
