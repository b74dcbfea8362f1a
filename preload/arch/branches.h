/* Finds direct calls and jumps without a decoder, and errs towards reporting too many. */
#ifndef TSCPROF_ARCH_BRANCHES_H
#define TSCPROF_ARCH_BRANCHES_H

#include <stdbool.h>
#include <stdint.h>

struct branch {
	uintptr_t end; /* of the instruction */
	uintptr_t target;
	bool is_call;
};

/* Reports each long branch in [start, end) to within [low, high). May use vector registers. */
void arch_scan_branches(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			void (*found)(void *context, const struct branch *branch), void *context);

/* Whether a jump too short for that scan leads to the function from around it, in [start, end). */
bool arch_has_short_jump_to(uintptr_t function, uintptr_t function_end, uintptr_t start,
			    uintptr_t end);

#endif
