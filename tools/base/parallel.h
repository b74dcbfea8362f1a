/* Spreads work over the cores that this process may use. */
#ifndef TSCPROF_TOOLS_BASE_PARALLEL_H
#define TSCPROF_TOOLS_BASE_PARALLEL_H

#include <stddef.h>

size_t parallel_core_count(void);

/* Calls `work` on each item of an array, all at once, and returns when all have ended. */
void parallel_run(void *(*work)(void *item), void *items, size_t count, size_t item_bytes);

#endif
