/*
 * Holds all of a process's threads at once.
 *
 * A signal that the program ignores, as most do SIGCHLD, is dropped only if the thread that it is
 * sent to is not traced. Otherwise the kernel wakes some other thread for it, whose epoll_wait then
 * fails. So the threads that such signals are sent to are stopped last, and let go first.
 */
#ifndef TSCPROF_TOOLS_ATTACH_STANDSTILL_H
#define TSCPROF_TOOLS_ATTACH_STANDSTILL_H

#include "attach/thread.h"

/* It starts as zeros. */
struct standstill {
	ARRAY(struct held_thread) threads; /* Some may have gone. */
};

/* End it either way. */
struct error *standstill_begin(struct standstill *standstill, const struct image *image);
void standstill_end(struct standstill *standstill);

/* As thread_hold(), but one that may have children is left alone, and reads as gone. */
struct error *standstill_hold_childless(struct held_thread *thread, const struct image *image,
					pid_t tid, bool *is_parent);

/*
 * Holds one thread, and the others too if it may have children. `thread` lasts until the end, and
 * is NULL after an error or if the thread has gone.
 */
struct error *standstill_begin_for(struct standstill *standstill, const struct image *image,
				   pid_t tid, struct held_thread **thread);

#endif
