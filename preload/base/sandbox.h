/*
 * Keeps our system calls within the program's seccomp filters, by running each call past a copy of
 * them first. A filter is taken to bind every thread, which errs on the safe side.
 */
#ifndef TSCPROF_BASE_SANDBOX_H
#define TSCPROF_BASE_SANDBOX_H

#include "base/filter.h"
#include <stdbool.h>

#define SANDBOX_ARGUMENTS 6

struct filter_copy;

/* Takes a copy, before the kernel's own is in force. Without memory, denies all and gives NULL. */
struct filter_copy *sandbox_add_filter(const struct sock_filter *program, size_t count);
/* For one that the kernel then refused. */
void sandbox_withdraw_filter(struct filter_copy *copy);
void sandbox_deny_all(void);

/* How many filters we have copies of. */
uint64_t sandbox_filter_count(void);

/* The process's first denied call adds one to this count. */
void sandbox_report_to(uint64_t *count);

bool sandbox_allows(long number, const long arguments[SANDBOX_ARGUMENTS]);

#endif
