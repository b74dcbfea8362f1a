/* Follows the processes and their mappings through the kernel's records, and counts the samples. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_TRACKER_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_TRACKER_H

#include "annotate/sampler/harvest.h"
#include "base/map.h"

struct tracker {
	struct harvest *harvest;
	const struct map
		*event_by_id; /* to its index in the plan, plus 1; NULL if there is one event */
	bool is_paused;	      /* Samples are then passed over. */
	struct map processes;
	uint64_t sample_count; /* These two count the records that were taken. */
	uint64_t other_count;
};

/* Records must come in order of time. */
void tracker_take(void *tracker, const struct perf_event_header *record);

/* Learns from /proc of a process that was running before its events were attached. */
void tracker_adopt(struct tracker *tracker, uint32_t pid, uint32_t thread_count);

/* Forgets every process. The tracker may be used again. */
void tracker_deinit(struct tracker *tracker);

#endif
