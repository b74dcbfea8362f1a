/*
 * Where the trace's file system takes no shared mapping, the run writes a working file elsewhere.
 * A placeholder names it, until the last process replaces the placeholder with a copy.
 */
#ifndef TSCPROF_RUN_WORKING_FILE_H
#define TSCPROF_RUN_WORKING_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Writes the placeholder for a run that has just begun in `path`. Returns 0 or -errno. */
int working_file_begin(const char *path, const char *destination, int placeholder);

/* Like trace_file_open(), but gives the file that the run maps. */
int working_file_open_run(const char **path, uint64_t run_id, int access);

/* For a process that has mapped `path`, which need not be a working file. */
void working_file_join(const char *path, const char *destination);

/* Opens the working file that a placeholder names, or returns -1. `path` may be NULL. */
int working_file_follow(int fd, const char **path, int access);

/* This trace is about to be deleted. If it is a killed run's placeholder, so is the rest. */
void working_file_discard_for(const char *trace_path);

bool working_file_is_in_use(void);

/* Inside a critical section. This process records no more calls afterwards. */
void working_file_deliver(void);

#endif
