/*
 * Records each program that this process starts, so that a report can name those that never joined
 * the run. Use these inside a critical section. `path` is the program's pointer, and may be bad.
 */
#ifndef TSCPROF_ENTRY_LAUNCH_H
#define TSCPROF_ENTRY_LAUNCH_H

#include <stdint.h>

/*
 * Before a program starts: gives it an annex if it needs one. Returns enum trace_launch_flags, or 0
 * if the environment is a bad pointer.
 */
uint8_t launch_prepare(char **envp);

void launch_add_spawn(uint32_t pid, uint64_t ticks, uintptr_t path, uint8_t obstacle);

/* Also for the child of a vfork. */
void launch_add_exec(uintptr_t path, uint8_t obstacle);

/* This process has gone on, so any exec that it began has failed. Takes no lock. */
void launch_mark_failed_exec(void);

#endif
