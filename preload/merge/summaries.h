/*
 * Which summary a process or a thread goes into. Names that differ only in their digits share one.
 * Only the owner of the merge log uses this.
 */
#ifndef TSCPROF_MERGE_SUMMARIES_H
#define TSCPROF_MERGE_SUMMARIES_H

#include "merge/summary_catalog.h"
#include "merge/survey.h"

struct summary {
	uint64_t reference;
	uint64_t process; /* that a summary thread belongs to; 0 for a summary process */
	uint64_t name_hash;
	void *state; /* the user's own; NULL at first */
};

/* Fills the empty array with those that the survey has met. Returns false without memory. */
bool summaries_list(struct scratch_array *summaries, const struct survey *survey);

/* These make the summary if it is new, or return NULL. The pointer lasts until the next call. */
struct summary *summaries_for_process(struct scratch_array *summaries,
				      const struct trace_process *process);
struct summary *summaries_for_thread(struct scratch_array *summaries, uint64_t process,
				     const struct trace_thread *thread);

#endif
