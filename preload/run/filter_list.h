/* Seccomp filters outlive an exec and cannot be read back, so the trace keeps the run's. */
#ifndef TSCPROF_RUN_FILTER_LIST_H
#define TSCPROF_RUN_FILTER_LIST_H

#include "base/filter.h"

/* Inside a critical section, before the filter is in force. */
void filter_list_add(const struct sock_filter *program, size_t count);

/* Gives the sandbox each filter of this trace that a new program could have inherited. */
void filter_list_inherit(int fd);

#endif
