/* Each definition's slowest calls in a thread. */
#ifndef TSCPROF_SHARED_FOLD_SLOWEST_H
#define TSCPROF_SHARED_FOLD_SLOWEST_H

#include "shared/fold/fold.h"

/* `key` is that of the call's cell. Returns the time that its function must now exceed to be kept.
 */
uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call);

/* Takes up a record of the thread's own results again. Returns false without memory. */
bool slowest_recall(struct fold *fold, uint64_t offset);

bool slowest_would_keep(struct fold *fold, uint64_t key, uint64_t net_ticks);

/* Offers another thread's record, within the current step. `key` is its key in this thread. */
void slowest_absorb(struct fold *fold, uint64_t key, const struct trace_slow *from);

#endif
