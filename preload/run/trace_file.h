/*
 * Gets a run its file without harming any other. A descriptor from here holds a lock that marks the
 * file as in use, and is given back to trace_file_share() or trace_file_discard().
 */
#ifndef TSCPROF_TRACE_FILE_H
#define TSCPROF_TRACE_FILE_H

#include <stdint.h>

/* Returns an empty file, or -1 after a complaint. It may take another name, and says so. */
int trace_file_create(const char **path);

/* Returns the trace of this run, wherever a later run has moved it, or -1. */
int trace_file_open(const char **path, uint64_t run_id);

/* Closes the descriptor. A mapping of the file keeps its lock alive. */
void trace_file_share(int fd);
void trace_file_discard(int fd, const char *path);

#endif
