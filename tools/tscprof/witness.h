/*
 * A signal that was sent to the whole process group has reached the program already, and a second
 * SIGINT often means "quit without saving". Nothing in the signal says how it was addressed, so an
 * idle process in the same group is asked whether it got one too.
 */
#ifndef TSCPROF_TOOLS_TSCPROF_WITNESS_H
#define TSCPROF_TOOLS_TSCPROF_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
	pid_t pid; /* -1 if none could be started; it then sees nothing */
	int channel;
};

/* Call it with all signals blocked. */
struct witness witness_start(void);
void witness_stop(const struct witness *witness);

/* Each signal is told of once. */
bool witness_saw(const struct witness *witness, int number);

#endif
