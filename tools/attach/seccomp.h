/* Whether a process's seccomp filters might punish it for the system calls that an attach makes. */
#ifndef TSCPROF_TOOLS_ATTACH_SECCOMP_H
#define TSCPROF_TOOLS_ATTACH_SECCOMP_H

#include "attach/image.h"
#include <linux/filter.h>

/* `status` is the thread's file of that name. A thread with a filter is stopped for a moment. */
struct error *seccomp_check(const struct image *image, pid_t tid, const char *status);

/* Whether, for some arguments, the filter does more than allow this call or make it fail. */
bool seccomp_may_punish(const struct sock_filter *program, size_t count, uint32_t number);

#endif
