/* `tscprof -p PID`: attach, record, detach, then report. */
#ifndef TSCPROF_TOOLS_TSCPROF_ATTACH_H
#define TSCPROF_TOOLS_TSCPROF_ATTACH_H

#include "tscprof/launch_options.h"

struct error *attach_run(const struct launch_options *options, int *exit_status);

#endif
