/*
 * A program that starts as another user may not open the run's trace, and must not be able to. It
 * records into an annex: a trace of that user's own, with the run's id, clock and settings. The
 * process that starts it makes the annex and lists it in the trace. That process has both the
 * mapping and the new user's rights, so nobody creates a file on another's behalf.
 */
#ifndef TSCPROF_RUN_ANNEX_H
#define TSCPROF_RUN_ANNEX_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* Takes the path by which children know the run's working file. It must last. */
void annex_init(const char *working_path);

/* Inside a critical section. Returns whether a program that starts now will find an annex. */
bool annex_provide(void);

/* Returns this user's annex, or -1. `path` gets memory that is never freed. */
int annex_open(uint64_t run_id, int access, const char **path);

/* Whether some process maps an annex of the trace that `fd` is open on. */
bool annex_any_is_mapped(int fd, const struct trace_header *header);

#endif
