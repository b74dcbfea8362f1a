/* The performance counters of an x86-64 CPU. */
#ifndef TSCPROF_ARCH_X86_64_PMU_H
#define TSCPROF_ARCH_X86_64_PMU_H

#include <stdint.h>

/* The bits of an event's config1 that ask for arch_pmu_read() to be allowed. */
#define ARCH_PMU_USER_ACCESS 0

/* It needs no fence of its own: the time stamp's fences lie between it and the call. */
static inline uint64_t arch_pmu_read(uint32_t counter)
{
	uint32_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
	return (uint64_t)high << 32 | low;
}

#endif
