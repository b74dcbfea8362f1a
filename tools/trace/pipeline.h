/*
 * With LD_PRELOAD exported, the `head` of `tscreport | head` begins a run of its own, and moves the
 * trace that was meant to NAME.old just as we open it.
 */
#ifndef TSCPROF_TOOLS_TRACE_PIPELINE_H
#define TSCPROF_TOOLS_TRACE_PIPELINE_H

#include "trace/header.h"

/* Like header_open(), for the trace that had this name when the command line was entered. */
struct error *pipeline_open(const char *path, struct trace_file *file, struct trace_header *header);

#endif
