/* Follows the processes and their mappings through the kernel's records, and counts the samples. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_TRACKER_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_TRACKER_H

#include "annotate/sampler/harvest.h"

struct tracked_process;

struct tracker {
	struct harvest *harvest;
	const struct map *event_by_id; /* to its index in the plan, plus 1 */
	bool is_paused;		       /* Samples are then passed over. */
	struct tracked_process *processes;
};

/* Records must come in order of time. */
void tracker_take(void *tracker, const struct perf_event_header *record);
void tracker_deinit(struct tracker *tracker);

#endif
