/* Moves the annexes of a run that has ended into its trace, which is then whole by itself. */
#ifndef TSCPROF_TOOLS_TSCPROF_GATHER_H
#define TSCPROF_TOOLS_TSCPROF_GATHER_H

#include "base/error.h"

/* Does nothing while the run goes on. An annex that is not gathered stays, and is still read. */
struct error *gather_annexes(const char *path);

#endif
