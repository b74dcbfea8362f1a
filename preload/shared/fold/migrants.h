/*
 * Finds calls that move between threads, before a fold can pair them wrongly.
 *
 * A coroutine may leave a thread inside one call, and come back inside a later one from the same
 * site. That thread's events then show one long call. Only the other thread's show what happened,
 * and it may not fold them for a long time.
 */
#ifndef TSCPROF_SHARED_FOLD_MIGRANTS_H
#define TSCPROF_SHARED_FOLD_MIGRANTS_H

#include "shared/fold/fold.h"

/* One thread's events that have not been folded. That thread may be adding to them. */
struct event_span {
	const struct trace_event *first;
	const struct trace_event *end;
};

/* Whether any call returns on a stack that the thread could have been handed by another. */
bool migrants_are_possible(const struct fold *fold, struct event_span own);

/* Marks each site at which one of the two threads made a call and the other returned from it. */
void migrants_find(struct fold *fold, struct event_span own, struct event_span other);

#endif
