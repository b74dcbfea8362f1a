/* Finds the calls in flight, and what is usual for their functions. */
#ifndef TSCPROF_TOOLS_TALLY_OPEN_CALLS_H
#define TSCPROF_TOOLS_TALLY_OPEN_CALLS_H

#include "tally/translation.h"
#include "trace/results.h"

/*
 * Sets the run's `open_calls`, once the run is measured. `read_at_ns` is the time
 * before the results were read, so that a slow reading of a live trace makes no call look older.
 */
void open_calls_read(struct translation *translation, const struct results *results,
		     uint64_t read_at_ns);

#endif
