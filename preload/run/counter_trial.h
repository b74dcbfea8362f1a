/* Finds out, once in a run, which of the events asked for can be counted here, and how. */
#ifndef TSCPROF_COUNTER_TRIAL_H
#define TSCPROF_COUNTER_TRIAL_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* Lists them in the header, each with its reading or its error. Returns false without space. */
bool counter_trial_run(struct trace_header *header, const char *names);

#endif
