/*
 * Keeps the trace from growing with each thread and process that has ever run. From time to time a
 * round of merges adds the cheapest of those that have ended to summaries, and frees their room.
 * Any process of the run may do that, one at a time. Use these only inside a critical section,
 * with no lock held: a new thread or process may sleep here if merging has fallen far behind.
 */
#ifndef TSCPROF_MERGE_MERGE_H
#define TSCPROF_MERGE_MERGE_H

#include <stdint.h>

/* These work on a round for about so many ticks. The first may begin one. */
void merge_at_new_thread(uint64_t slice_ticks);
void merge_at_fold(uint64_t slice_ticks);

/* These work through a whole round: if one is due, and if nobody else has got round to it. */
void merge_at_exit(void);
void merge_at_start(void);

#endif
