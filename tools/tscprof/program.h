/* Finds the program to run, and tells beforehand whether the loader will preload into it. */
#ifndef TSCPROF_TOOLS_TSCPROF_PROGRAM_H
#define TSCPROF_TOOLS_TSCPROF_PROGRAM_H

#include "base/error.h"
#include <stdint.h>

/* Searches PATH as a shell does. Returns 0 or an errno value. The caller frees the path. */
int program_find(const char *name, char **path);

/* Why a program did not start, with the exit status that a shell would give. */
struct error *program_failure(const char *name, int number, int *exit_status);

/*
 * Follows `#!` lines. A file that cannot be judged passes, and is left to the kernel. For a program
 * that fails and could still be sampled, `run_flags` gets the bit of RUN_ONLY_SAMPLED that says
 * why.
 */
struct error *program_check(const char *path, const char *library, uint32_t *run_flags);

#endif
