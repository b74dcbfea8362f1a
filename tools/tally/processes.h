/* What became of a run's processes: how they ended, and what they were doing then. */
#ifndef TSCPROF_TOOLS_TALLY_PROCESSES_H
#define TSCPROF_TOOLS_TALLY_PROCESSES_H

#include "tally/translation.h"
#include "trace/results.h"

/* Sets the run's `ending`, `in_flight` and `unrecorded`, and each process's `successor`. */
void processes_read(struct translation *translation, const struct results *results);

/* Whether the program's process may have been there so long after `ticks`. Pids are reused. */
bool process_was_born_by(const struct run *run, const struct trace_process *program, uint64_t ticks,
			 double later_ns);

#endif
