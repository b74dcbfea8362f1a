/* Finds the program to run. */
#ifndef TSCPROF_TOOLS_TSCPROF_PROGRAM_H
#define TSCPROF_TOOLS_TSCPROF_PROGRAM_H

#include "base/error.h"

/* Searches PATH as a shell does. Returns 0 or an errno value. The caller frees the path. */
int program_find(const char *name, char **path);

/* Why a program did not start, with the exit status that a shell would give. */
struct error *program_failure(const char *name, int number, int *exit_status);

#endif
