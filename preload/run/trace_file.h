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

/* Creates the working file of the trace at `path`, and replaces that with its own. */
int trace_file_create_working(const char **path);

/* Makes an empty file a trace, so that a kill in start-up leaves nothing foreign. 0 or -errno. */
int trace_file_mark(int fd);

enum trace_file_kind {
	TRACE_FILE_PLACEHOLDER,
	TRACE_FILE_WORKING,
};

/* Returns the working file of this run, or -1. It is found even if it has been delivered. */
int trace_file_open(const char **path, uint64_t run_id, int access);
/* Returns -1 unless this very path holds that file of this run. */
int trace_file_open_exactly(const char *path, enum trace_file_kind kind, uint64_t run_id,
			    int access);

/* Closes the descriptor. A mapping of the file keeps its lock alive. */
void trace_file_share(int fd);
void trace_file_discard(int fd, const char *path);

#endif
