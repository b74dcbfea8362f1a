/* Pauses and resumes a whole run, from inside the program or from outside it. */
#ifndef TSCPROF_SHARED_FORMAT_PAUSE_H
#define TSCPROF_SHARED_FORMAT_PAUSE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* `now_ns` is CLOCK_MONOTONIC_RAW. Returns whether the run was paused before. */
static inline bool pause_set(struct trace_header *header, bool paused, uint64_t now_ns)
{
	bool was_paused = __atomic_exchange_n(&header->paused, paused, __ATOMIC_SEQ_CST);

	if (paused && !was_paused)
		header->paused_at_ns = now_ns;
	if (!paused && was_paused && now_ns > header->paused_at_ns) {
		header->last_pause_ns = now_ns - header->paused_at_ns;
		header->resumed_at_ns = now_ns;
		__atomic_add_fetch(&header->paused_ns, now_ns - header->paused_at_ns,
				   __ATOMIC_RELAXED);
	}
	return was_paused;
}

#endif
