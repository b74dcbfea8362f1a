/* The other processes of the run. Use these only inside a critical section. */
#ifndef TSCPROF_RUN_FAMILY_H
#define TSCPROF_RUN_FAMILY_H

#include "run/process.h"

/* Whether no other process records any more, and none is on its way. */
bool family_has_ended(const struct process *process);

/* These bracket a fork, the second in the child once it has registered. They take no lock. */
void family_expect_child(void);
void family_note_arrival(void);

/* A program is being started under this pid, with no fork of which we know. */
void family_expect_program(uint32_t pid);

#endif
