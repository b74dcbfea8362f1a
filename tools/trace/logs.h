/* Where a trace's logs are. */
#ifndef TSCPROF_TOOLS_TRACE_LOGS_H
#define TSCPROF_TOOLS_TRACE_LOGS_H

#include "trace/trace.h"

typedef ARRAY(uint64_t) offset_array;

/*
 * Adds their offsets, newest first. Where a cut or damage has broken their list, that counts as
 * damage and the file is searched for the rest. Claims nothing.
 */
void logs_find(struct trace *trace, offset_array *offsets);

#endif
