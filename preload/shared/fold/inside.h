/*
 * Keeps what happened inside each function's slowest few calls: the notes of long_calls.h, and the
 * events themselves where they are few.
 *
 * It needs no journal. A record holds nothing while it is being written, and says only what is true
 * of one call, so a replay that meets the call again finds it kept already.
 */
#ifndef TSCPROF_SHARED_FOLD_INSIDE_H
#define TSCPROF_SHARED_FOLD_INSIDE_H

#include "shared/fold/fold.h"

void inside_begin_thread(struct fold *fold);

/* The fold is about to take this many events of the segment. */
void inside_begin_events(struct fold *fold, const struct trace_event *segment, uint32_t count);

/* Takes one of a definition's TRACE_INSIDE_CALLS slowest so far, which has just left the stack. */
void inside_keep(struct fold *fold, uint32_t definition, const struct fold_call *call);

/* Takes up a record of the thread's own results again. Returns false without memory. */
bool inside_recall(struct fold *fold, uint64_t offset);

/*
 * Adds another thread's record, if it is among the slowest here. `translate_site` gives this fold's
 * number for one of that thread's sites, or 0. Adding a record twice changes nothing.
 */
void inside_absorb(struct fold *fold, const struct trace_inside *from,
		   uint32_t (*translate_site)(void *context, uint32_t site), void *context);

/* Shows the value of each call that has been kept, except for those that only events describe. */
void inside_visit_values(struct fold *fold, void (*visit)(struct fold *fold, uint64_t value));

#endif
