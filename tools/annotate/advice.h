/* How to time a function that was only sampled. */
#ifndef TSCPROF_TOOLS_ANNOTATE_ADVICE_H
#define TSCPROF_TOOLS_ANNOTATE_ADVICE_H

#include "annotate/hot.h"

/* Why naming the function would not time it, in a word or two, or NULL. */
const char *advice_obstacle(const struct hot_function *function, const struct profile *profile);

/* A pattern that selects a function without an obstacle, or NULL. The caller frees it. */
char *advice_pattern(const struct hot_function *function);

/* The shell command that repeats a run with these patterns. The caller frees it. */
char *advice_command(const char *patterns, const string_array *command, uint32_t pid);

#endif
