/*
 * Keeps our system calls within the program's seccomp filters, by running each call past a copy of
 * them first. A filter is taken to bind every thread, which errs on the safe side.
 */
#ifndef TSCPROF_BASE_SANDBOX_H
#define TSCPROF_BASE_SANDBOX_H

#include "base/filter.h"
#include <stdbool.h>

#define SANDBOX_ARGUMENTS 6

/* Takes a copy. Call these before the kernel's own filter is in force. */
void sandbox_add_filter(const struct sock_filter *program, size_t count);
void sandbox_deny_all(void);

/* The process's first denied call adds one to this count. */
void sandbox_report_to(uint64_t *count);

bool sandbox_allows(long number, const long arguments[SANDBOX_ARGUMENTS]);

#endif
