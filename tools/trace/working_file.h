/*
 * Until a run's last process ends, the trace's name holds a placeholder, and the run writes the
 * working file that this names. A run that was killed leaves both.
 */
#ifndef TSCPROF_TOOLS_TRACE_WORKING_FILE_H
#define TSCPROF_TOOLS_TRACE_WORKING_FILE_H

#include "trace/file.h"

/*
 * Takes what header_open() made of `path`, with its error. If that is a placeholder, even one that
 * was emptied or overwritten, puts the working file in its place. Returns the error that is left.
 */
struct error *working_file_follow(const char *path, struct error *error, struct trace_file *file,
				  struct trace_header *header);

/* Both steps in one. Close the file even after a failure. */
struct error *working_file_open(const char *path, struct trace_file *file,
				struct trace_header *header);

/* Returns the working file's path, which the caller frees, or NULL if `path` leads to none. */
char *working_file_find(const char *path);

/* Returns a descriptor for reading and writing the same file, or -1 with errno set. */
int working_file_open_to_change(const char *path);

/* Whether `path` is neither of the two files that the run made. */
bool working_file_is_copied(const char *path);

/* Puts the working file in the placeholder's place, if the run has ended without doing so. */
void working_file_deliver(const char *path);

#endif
