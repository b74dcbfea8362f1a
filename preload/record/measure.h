/* One round of calibration: work of known length, run through the real probes. */
#ifndef TSCPROF_RECORD_MEASURE_H
#define TSCPROF_RECORD_MEASURE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>
#include <tscprof.h>

void measure_init(const struct tscprof_hooks_ *region_hooks);

enum measure_outcome {
	MEASURE_DONE,
	MEASURE_FAILED,
	MEASURE_PAUSED, /* Call it again with the same round. */
};

/*
 * One thread at a time, inside a critical section. Fills in all but the clock readings of a zeroed
 * round. Only a coarse clock or counters make a round so long that it reaches a deadline.
 */
enum measure_outcome measure_round(struct trace_calibration *round, uint64_t deadline_ticks);

#endif
