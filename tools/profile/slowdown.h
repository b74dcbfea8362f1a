/* How much CPU time the profiler added to a run. */
#ifndef TSCPROF_TOOLS_PROFILE_SLOWDOWN_H
#define TSCPROF_TOOLS_PROFILE_SLOWDOWN_H

#include "profile/run.h"

/*
 * The program's own time is taken to be at least this share of the run. Anything smaller is within
 * the error of our estimate of the profiler's time.
 */
#define LEAST_OWN_SHARE 0.1

/* Sets the run's own CPU time and its slow-down. Returns false if the trace cannot tell the latter.
 */
bool slowdown_measure(struct run *run);

#endif
