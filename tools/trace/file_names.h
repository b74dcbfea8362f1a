/* Which files a command means. */
#ifndef TSCPROF_TOOLS_TRACE_FILE_NAMES_H
#define TSCPROF_TOOLS_TRACE_FILE_NAMES_H

/*
 * trace.bin or, if that is absent, the traces of a job's ranks. The list ends with NULL and lasts
 * until the process ends.
 */
char *const *trace_default_paths(void);

#endif
