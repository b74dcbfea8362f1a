/* Finds the number of the calling thread's stack. Safe in a signal handler. */
#ifndef TSCPROF_RECORD_STACK_CAPTURE_H
#define TSCPROF_RECORD_STACK_CAPTURE_H

#include "record/recorder.h"
#include "shared/format/stack_budget.h"

/*
 * The stack leaves out the frame that makes the call, which its site names. Returns 0 without room
 * or memory. The thread must have a ring. A new stack takes a detour, whose time is still owed.
 */
uint32_t stack_capture(const struct probe_frame *frame, enum stack_claim claim);

/* For a taker that may have served another thread. */
void stack_capture_begin_thread(struct stack_taker *taker);

#endif
