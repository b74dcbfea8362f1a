/*
 * A thread's tuples, each stored once and named by its key. One that a path names stays for good.
 * The record of any other is used again once no open, slow or noted call names it.
 *
 * The records need no journal. They are freed only just after a commit, and replaying a note stores
 * its tuple again.
 */
#ifndef TSCPROF_SHARED_FOLD_TUPLES_H
#define TSCPROF_SHARED_FOLD_TUPLES_H

#include "shared/fold/journal.h"

/* Returns NULL if it is not stored. */
const struct trace_tuple *tuples_find(const struct fold *fold, uint64_t key);

/* Those that return a key return 0 without room. */

/* Stores what a NOTE_TUPLE in the fold's current slot ends. It may commit. */
uint64_t tuples_take_note(struct fold *fold, uint64_t word_count);

/* The fields of both, as one tuple. */
uint64_t tuples_join(struct fold *fold, uint64_t first, uint64_t second);

/* Stores a copy of another fold's tuple. */
uint64_t tuples_adopt(struct fold *fold, const struct trace_tuple *tuple);

/* Keeps it for good. */
void tuples_pin(struct fold *fold, uint64_t key);

/* Frees the records that nothing names, if enough have been added. It may commit. */
void tuples_sweep_if_due(struct fold *fold);

/* Takes up a record of the thread's own results again. Returns false without memory. */
bool tuples_recall(struct fold *fold, uint64_t offset);

void tuples_begin_thread(struct fold *fold);
void tuples_deinit(struct fold *fold);

#endif
