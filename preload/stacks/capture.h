/* Finds the number of the calling thread's stack. Safe in a signal handler. */
#ifndef TSCPROF_STACKS_CAPTURE_H
#define TSCPROF_STACKS_CAPTURE_H

#include "elf/stack_walk.h"
#include "shared/format/stack_budget.h"

struct stack_host {
	/* Gives the return address that one of our stubs stands for, and any other as it is. */
	uintptr_t (*true_caller)(uintptr_t return_address);
	/* Runs the work in a critical section. */
	void (*run_detour)(void (*work)(void *context), void *context);
};

/* Each thread has its own. */
struct stack_taker {
	const struct stack_host *host;
	struct stack_bounds bounds;
	struct stack_memory *memory;
	uintptr_t walker; /* the stack pointer of a walk that is under way, or 0 */
	uint64_t turn;
};

/*
 * The stack leaves out the frame that makes the call, which its site names. Returns 0 without room
 * or memory. A new stack takes a detour.
 */
uint32_t stack_capture(struct stack_taker *taker, const struct probe_frame *frame,
		       enum stack_claim claim);

/* For a taker that may have served another thread. */
void stack_capture_begin_thread(struct stack_taker *taker, const struct stack_host *host,
				uintptr_t own_stack_top);

#endif
