/*
 * The program's process. It shares the launcher's process group and terminal, and starts with the
 * signal mask, dispositions and descriptors that the launcher was given.
 */
#ifndef TSCPROF_TOOLS_TSCPROF_CHILD_H
#define TSCPROF_TOOLS_TSCPROF_CHILD_H

#include "base/error.h"
#include <signal.h>
#include <stdint.h>

struct child {
	pid_t pid;
	int gate;
	sigset_t original_mask;
	/* If set, child_wait() calls this once, at that time by now_ns(). */
	void (*alarm)(void *context);
	void *context;
	uint64_t alarm_ns;
};

/*
 * Leaves the child waiting just before its exec, so that whatever must see its first instruction
 * can attach to its pid. Signals are blocked from here until child_wait() returns. Without a
 * `preload_list`, LD_PRELOAD stays as it is.
 */
struct error *child_start_held(const char *path, char *const *command, const char *preload_list,
			       struct child *child);

/* Returns 0 once the program runs, or the errno value of its exec. Wait for it either way. */
int child_release(struct child *child);

/* Passes signals on, and stops when the program stops, until it ends. Returns its wait status. */
int child_wait(const struct child *child, uint64_t *cpu_ns);

/* Returns the program's exit status, or dies of the signal that killed it. */
int child_imitate_ending(int wait_status);

#endif
