/*
 * Gets a run its file without harming any other. A descriptor from here holds a lock that marks the
 * file as in use, and is given back to trace_file_share() or trace_file_discard().
 */
#ifndef TSCPROF_RUN_TRACE_FILE_H
#define TSCPROF_RUN_TRACE_FILE_H

#include <stdint.h>

/*
 * Returns an empty file or -errno. If the name is held it takes another, and `obstacle` then ends
 * a sentence about the first.
 */
int trace_file_create(const char **path, const char **obstacle);

/* Takes a name like this one, with the pid in it, that nothing holds. */
int trace_file_create_beside(const char **path);

/* Makes an empty file a trace, so that a kill in start-up leaves nothing foreign. 0 or -errno. */
int trace_file_mark(int fd);

/* These return the trace of this run or -1. The first also finds it where a later run moved it. */
int trace_file_open(const char **path, uint64_t run_id, int access);
int trace_file_open_exactly(const char *path, uint64_t run_id, int access);

/* Closes the descriptor. A mapping of the file keeps its lock alive. */
void trace_file_share(int fd);
void trace_file_discard(int fd, const char *path);

#endif
