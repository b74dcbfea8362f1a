/* The performance counters of an x86-64 CPU. */
#ifndef TSCPROF_ARCH_PMU_H
#define TSCPROF_ARCH_PMU_H

#include "shared/cpu/cpu_model.h"
#include <cpuid.h>
#include <stdint.h>

/* The bits of an event's config1 that ask for arch_pmu_read() to be allowed. */
#define ARCH_PMU_USER_ACCESS 0

#define CPUID_SIGNATURE 1
#define SIGNATURE_MODEL(eax) ((eax) >> 4 & 0xf)
#define SIGNATURE_FAMILY(eax) ((eax) >> 8 & 0xf)
#define SIGNATURE_HIGH_MODEL(eax) ((eax) >> 12 & 0xf0)
#define SIGNATURE_MORE_FAMILY(eax) ((eax) >> 20 & 0xff)

static inline struct cpu_model arch_cpu_model(void)
{
	struct cpu_model cpu = { .vendor = CPU_VENDOR_OTHER };
	unsigned eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	if (ebx == signature_INTEL_ebx)
		cpu.vendor = CPU_VENDOR_INTEL;
	if (ebx == signature_AMD_ebx)
		cpu.vendor = CPU_VENDOR_AMD;
	__cpuid(CPUID_SIGNATURE, eax, ebx, ecx, edx);
	cpu.family = SIGNATURE_FAMILY(eax) + SIGNATURE_MORE_FAMILY(eax);
	cpu.model = SIGNATURE_HIGH_MODEL(eax) | SIGNATURE_MODEL(eax);
	return cpu;
}

/* It needs no fence of its own: the time stamp's fences lie between it and the call. */
static inline uint64_t arch_pmu_read(uint32_t counter)
{
	uint32_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
	return (uint64_t)high << 32 | low;
}

#endif
