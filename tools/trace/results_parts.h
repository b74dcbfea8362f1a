/* What the files behind results.h share. */
#ifndef TSCPROF_TOOLS_TRACE_RESULTS_PARTS_H
#define TSCPROF_TOOLS_TRACE_RESULTS_PARTS_H

#include "trace/results.h"

/* A log whose last thread was never ended. */
struct open_log {
	struct snapshot snapshot;
	struct thread_results *thread;
};

typedef ARRAY(struct open_log) open_log_array;

/* Returns false, and leaves the record out, if it names something that the thread lacks. */
bool thread_results_add(struct thread_results *thread, struct trace_record *record);

/* Folds what the logs' rings still hold, and ends their threads. */
void leftovers_fold(struct trace *trace, const open_log_array *logs, struct results *results);

/* Turns each entry and exit that belong together from an unfinished call into a timed one. */
void loose_events_pair(struct results *results);

/* Takes over the blocks, and leaves the array empty. */
void results_keep(struct results *results, extent_array *blocks);

#endif
