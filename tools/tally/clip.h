/* Confines a thread's results to its run's window, so that they can be tallied like any others. */
#ifndef TSCPROF_TOOLS_TALLY_CLIP_H
#define TSCPROF_TOOLS_TALLY_CLIP_H

#include "profile/run.h"
#include "trace/history.h"

/*
 * `thread` is a shallow copy. It gets its own life, overhead and arrays of cells and slow calls,
 * and the caller frees those two. New cells lie in the results' memory.
 */
void clip_thread(const struct run *run, const struct thread_history *history,
		 struct thread_results *thread, struct results *results);

#endif
