/*
 * Lets a launch and the program that it starts find each other, so that the launch's own record
 * says whether it was followed. Use these only inside a critical section.
 */
#ifndef TSCPROF_RUN_ARRIVAL_H
#define TSCPROF_RUN_ARRIVAL_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* An exec is announced before its program starts, and a spawn perhaps only afterwards. */
void arrival_expect(const struct trace_process *launcher, uint64_t launch, bool is_spawn);
void arrival_announce(const struct trace_process *program);

enum launch_fate {
	FATE_OPEN,	   /* The program may yet join the run. */
	FATE_UNRECORDED,   /* in this file, that is. It may be in an annex. */
	FATE_UNREMARKABLE, /* It failed, or was followed. */
};

/* Unless its fate is open, nothing will write to the launch's record any more. */
enum launch_fate arrival_settle(const struct trace_process *launcher, uint64_t launch);

#endif
