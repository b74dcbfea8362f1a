/*
 * An epoll_wait that a stop has interrupted is made again, and its timeout would begin anew. Event
 * loops keep their timers by it, so the time that it has slept already is taken off.
 */
#ifndef TSCPROF_TOOLS_ATTACH_TIMEOUT_H
#define TSCPROF_TOOLS_ATTACH_TIMEOUT_H

#include "attach/image.h"
#include <sys/user.h>

/* Zeros stand for a thread whose timeout is to be left alone. */
struct timed_sleep {
	uint64_t switches; /* how often the thread had gone to sleep */
	int timeout_ms;
	int slept_ms; /* at least */
};

/* Before the stop. This may take a while, so no thread should be held. */
struct timed_sleep timeout_observe(const struct target *target, pid_t tid);

/* After the stop. Returns whether it has changed the registers. */
bool timeout_shorten(const struct image *image, pid_t tid, struct timed_sleep sleep,
		     struct user_regs_struct *registers);

#endif
