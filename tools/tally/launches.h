/* Programs that the run started, and that never joined it. */
#ifndef TSCPROF_TOOLS_TALLY_LAUNCHES_H
#define TSCPROF_TOOLS_TALLY_LAUNCHES_H

#include "profile/run.h"

/* Sets the run's `unrecorded`. */
void launches_find_unrecorded(struct run *run, const struct trace *trace);

#endif
