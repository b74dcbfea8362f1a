/*
 * Finds the annexes of a trace: what its programs recorded after they had become other users. Such
 * a user decides what the file holds and what stands under its name, and may be hostile to the
 * reader, who is often root.
 */
#ifndef TSCPROF_TOOLS_TRACE_ANNEX_H
#define TSCPROF_TOOLS_TRACE_ANNEX_H

#include "trace/trace.h"

/* Fills in `annexes` and `missing_annexes`, and adds to the header what theirs say of the run. */
void annexes_open(struct trace *trace, const char *path);

#endif
