/* What an x86-64 CPU says of itself. */
#ifndef TSCPROF_ARCH_IDENTITY_H
#define TSCPROF_ARCH_IDENTITY_H

#include <cpuid.h>
#include <stdbool.h>

#define CPUID_BRAND 0x80000002
#define CPUID_BRAND_LEAVES 3
#define CPUID_POWER 0x80000007
#define INVARIANT_TSC (1U << 8)

static inline bool arch_counter_is_invariant(void)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(CPUID_POWER, &eax, &ebx, &ecx, &edx) && edx & INVARIANT_TSC;
}

/* It may be padded with spaces. Not for two threads at once. */
static inline const char *arch_cpu_name(void)
{
	static unsigned brand[CPUID_BRAND_LEAVES + 1][4];

	for (unsigned i = 0; i < CPUID_BRAND_LEAVES; i++)
		__cpuid(CPUID_BRAND + i, brand[i][0], brand[i][1], brand[i][2], brand[i][3]);
	return (const char *)brand;
}

#endif
