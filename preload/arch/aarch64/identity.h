/* What an aarch64 CPU says of itself. */
#ifndef TSCPROF_ARCH_IDENTITY_H
#define TSCPROF_ARCH_IDENTITY_H

#include <stdbool.h>

/* The architecture requires it. */
static inline bool arch_counter_is_invariant(void)
{
	return true;
}

/* Its cores have part numbers, but no names. */
static inline const char *arch_cpu_name(void)
{
	return "aarch64";
}

#endif
