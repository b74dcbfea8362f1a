/* When a thread's calls ended: its histories, completed with what its cells have gained since. */
#ifndef TSCPROF_TOOLS_TRACE_HISTORY_H
#define TSCPROF_TOOLS_TRACE_HISTORY_H

#include "shared/format/history_entry.h"
#include "trace/results.h"

/* Some entries with one key, in no order. Their counts are above 0, and their durations possible.
 */
struct series {
	uint64_t key;
	struct history_walk walk;
};

/* It has the calls of all cells, the skipped ones too. Its bytes lie in the results' memory. */
struct thread_history {
	ARRAY(struct series) series;
	bool has_doublings;	  /* Some series have BUCKET_IS_DOUBLING. */
	uint64_t misplaced_calls; /* that are missing from it, or are in it twice or too late */
};

/* The trace must have a time axis. Free `series` afterwards. */
void thread_history_read(struct results *results, const struct thread_results *thread,
			 struct thread_history *history);

/* Past the budget, a history has a cut path and a wider bucket than its cells, so neither counts.
 */
static inline uint64_t history_family(uint64_t history_key)
{
	return cell_key_with_path(history_key_of_doubling(history_key), 0);
}

#endif
