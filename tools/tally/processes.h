/* What became of a run's processes: how they ended, and what they were doing then. */
#ifndef TSCPROF_TOOLS_TALLY_PROCESSES_H
#define TSCPROF_TOOLS_TALLY_PROCESSES_H

#include "tally/translation.h"
#include "trace/results.h"

/* Sets the run's `ending`, `in_flight` and `unrecorded`, and each process's `successor`. */
void processes_read(struct translation *translation, const struct results *results);

#endif
