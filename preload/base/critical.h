/*
 * Sections that none of the program's signal handlers may interrupt, and the locks taken inside
 * them. A handler could call a wrapped function, or never return.
 */
#ifndef TSCPROF_BASE_CRITICAL_H
#define TSCPROF_BASE_CRITICAL_H

#include <stdbool.h>
#include <stdint.h>

/* Runs the work in a section, on a stack of our own. Sections nest. */
void critical_run(void (*work)(void *context), void *context);

/* A section on the stack that the thread is on, for start-up. */
void critical_enter(void);
void critical_leave(void);

/*
 * Faults and traps cannot be blocked, so their handlers may still arrive inside a section. Code
 * that the program calls must check this, and then keep away from all that sections protect.
 */
bool critical_is_active(void);

/* From now on, sections leave SIGCHLD unblocked while it has no handler. */
void critical_expect_children(void);

/* Inside a section: waits, for half a second at most, until no other thread is in one. */
void critical_drain(void);

/* Outside a section: keeps this thread away from all that they protect, with signals unblocked. */
void critical_enter_for_good(void);
/* Ends that after all, if no other task has come to share the thread's storage. */
void critical_come_back(void);

/* In the order in which they are taken. A forked child finds them all free. */
enum lock {
	LOCK_BINDING,
	LOCK_LOGS,
	LOCK_CALIBRATION,
	LOCK_CATALOG,
	LOCK_PROCESS,
	LOCK_SPACE,
	LOCK_COUNT
};

bool locks_init(void);
/* For a forked child, inside a section. */
void locks_reset(void);

/* Only inside a critical section. Not recursive. */
void lock_take(enum lock lock);
bool lock_try(enum lock lock);
void lock_release(enum lock lock);

/* From anywhere. */
bool lock_is_taken(enum lock lock);

#endif
