/*
 * Keeps this process's CPU time in its record, with the part of it that is ours, so that a report
 * can say how much we slowed the run. None of these takes a lock.
 */
#ifndef TSCPROF_RUN_CPU_TIME_H
#define TSCPROF_RUN_CPU_TIME_H

#include "shared/format/trace_format.h"

/* Zeros if we may not ask. */
struct trace_cpu_time cpu_time_of_process(void);

/* Our start-up in a new program, which began at `first`, is over. */
void cpu_time_note_start(struct trace_cpu_time first);

/* The same in a forked child, where it has taken this long by the clock. */
void cpu_time_note_fork(uint64_t wall_ns);

/* Takes a last reading. Our work on the ending has taken this long by the clock. */
void cpu_time_note_ending(uint64_t wall_ns);

/* Takes a reading if the last is older than `age_ticks`, since the process may be killed. */
void cpu_time_note_if_older(uint64_t now_ticks, uint64_t age_ticks);

/* For our work in a thread that has no ring to note it in. */
void cpu_time_add_own(uint64_t ns);

/* For time that is billed to no function, and yet is no CPU time that we added. */
void cpu_time_excuse(uint64_t ticks);

#endif
