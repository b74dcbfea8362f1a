/*
 * Our share of the program's RLIMIT_AS and RLIMIT_DATA. What we map counts against both as if the
 * program had, so we stop long before its own allocations would fail. Safe from any thread.
 */
#ifndef TSCPROF_BASE_ALLOWANCE_H
#define TSCPROF_BASE_ALLOWANCE_H

#include <stdbool.h>
#include <stddef.h>

/* The limits that some memory counts against. */
enum allowance_use {
	ALLOWANCE_ADDRESSES = 1 << 0, /* any new mapping */
	ALLOWANCE_DATA = 1 << 1,      /* whatever is private and writable */
	ALLOWANCE_BOTH = ALLOWANCE_ADDRESSES | ALLOWANCE_DATA,
};

/* Call it before mapping. Returns false, and takes nothing, if we have had our share. */
bool allowance_take(enum allowance_use use, size_t bytes);
void allowance_give_back(enum allowance_use use, size_t bytes);

#endif
