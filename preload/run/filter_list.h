/* Seccomp filters outlive an exec and cannot be read back, so the trace keeps the run's. */
#ifndef TSCPROF_RUN_FILTER_LIST_H
#define TSCPROF_RUN_FILTER_LIST_H

#include "base/filter.h"
#include <stdbool.h>

/* Before a filter is installed, which may forbid asking. Returns the depth that it will have. */
uint32_t filter_list_prepare(void);
/* Inside a critical section, once the kernel has accepted it. */
void filter_list_add(const struct sock_filter *program, size_t count, uint32_t depth);

/* Whether this thread is bound by a filter that the sandbox has no copy of. */
bool filter_list_is_incomplete(void);

/* Gives the sandbox each filter of this trace that a new program could have inherited. */
void filter_list_inherit(int fd);

#endif
