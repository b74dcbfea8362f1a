/* A line on a terminal's stderr while work is taking long. Quick work shows nothing. */
#ifndef TSCPROF_TOOLS_BASE_PROGRESS_H
#define TSCPROF_TOOLS_BASE_PROGRESS_H

#include "base/cleanup.h"
#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *activity;
	uint64_t total;
	uint64_t done;
	uint64_t due_ns; /* when to draw next; 0 for never */
	bool is_drawn;
};

struct progress progress_begin(const char *activity, uint64_t total);

/* From any thread. It reads the clock, so call it for batches of work. */
void progress_advance(struct progress *progress, uint64_t amount);

/* Says at once what is being done. Where stderr is no terminal, that is a line which stays. */
void progress_announce(struct progress *progress, const char *text);

/* Erases the line. */
void progress_end(struct progress *progress);

#define AUTO_PROGRESS CLEANUP(progress_end)

#endif
