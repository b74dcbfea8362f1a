/* Whether a program of the run will never touch the trace again. */
#ifndef TSCPROF_RUN_DEATH_H
#define TSCPROF_RUN_DEATH_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* For a process that has just registered, and that others cannot ask after by its pid. */
void death_arrange_notice(struct trace_process *process);

/* This thread is about to end, perhaps before the others. Safe anywhere. */
void death_withdraw_notice(uintptr_t thread_pointer);

/* Inside a critical section. It says no whenever it cannot be sure. */
bool death_is_certain(uint64_t reference);

/* Whether an exec led from this program to another of the run. */
bool process_has_successor(const struct trace_process *process);

/* The launch flags of the exec that it ended in, or 0. */
uint8_t process_exec_flags(const struct trace_process *process);

#endif
