/* The programs that a run started, and that never joined it. */
#ifndef TSCPROF_TOOLS_TALLY_UNRECORDED_H
#define TSCPROF_TOOLS_TALLY_UNRECORDED_H

#include "tally/translation.h"

/* Sets the run's `unrecorded`. */
void unrecorded_find(struct translation *translation);

/* Whether the launch's program is taken to have joined, even if it has no record of its own now. */
bool unrecorded_excludes(struct translation *translation, const struct trace_launch *launch);

#endif
