/*
 * Whoever truncates a mapped file kills the processes that map it. So a run never maps the file
 * that has the trace's name. That is a placeholder, which names the run's working file until the
 * last process puts the working file in its place. The functions that return int give 0 or -errno.
 */
#ifndef TSCPROF_RUN_WORKING_FILE_H
#define TSCPROF_RUN_WORKING_FILE_H

#include "run/placement.h"

/* Writes the placeholder of a run whose header is whole. */
int working_file_begin(const struct placement *placement);

/* Inside a critical section, in the last process. After a failure the placeholder stays. */
void working_file_deliver(void);

#endif
