/* Finds out, once in a run, which of the events asked for can be counted here, and how. */
#ifndef TSCPROF_RUN_COUNTER_TRIAL_H
#define TSCPROF_RUN_COUNTER_TRIAL_H

#include "counters/counters.h"

/* Lists them in the header, each with its reading or its error. Returns false without space. */
bool counter_trial_run(struct trace_header *header, const char *names);

/* Opens the events that the trial found usable, for the calling thread. */
bool counters_open_for_run(struct counters *counters);

#endif
