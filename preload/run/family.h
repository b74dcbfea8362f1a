/* The other processes of the run. Use these only inside a critical section. */
#ifndef TSCPROF_RUN_FAMILY_H
#define TSCPROF_RUN_FAMILY_H

#include "run/process.h"

/* Whether no other process records any more. One that has yet to register is not seen. */
bool family_has_ended(const struct process *process);

/* The same, after giving children and programs that are on their way a moment to register. */
bool family_has_ended_for_good(const struct process *process);

#endif
