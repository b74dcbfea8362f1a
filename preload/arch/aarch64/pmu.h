/* The performance counters of an aarch64 CPU. */
#ifndef TSCPROF_ARCH_AARCH64_PMU_H
#define TSCPROF_ARCH_AARCH64_PMU_H

#include <stdint.h>

/* The bits of an event's config1 that ask for arch_pmu_read() to be allowed. */
#define ARCH_PMU_USER_ACCESS (1 << 1)

#define PMU_CYCLE_COUNTER 31
#define PMU_INSTRUCTION_COUNTER 32

#define PMU_CASE(counter, name)                                               \
	case counter:                                                         \
		__asm__ volatile("mrs %0, " name : "=r"(value) : : "memory"); \
		break
#define PMU_EVENT_CASE(counter) PMU_CASE(counter, "pmevcntr" #counter "_el0")
#define PMU_TEN_EVENT_CASES(tens) \
	PMU_EVENT_CASE(tens##0);  \
	PMU_EVENT_CASE(tens##1);  \
	PMU_EVENT_CASE(tens##2);  \
	PMU_EVENT_CASE(tens##3);  \
	PMU_EVENT_CASE(tens##4);  \
	PMU_EVENT_CASE(tens##5);  \
	PMU_EVENT_CASE(tens##6);  \
	PMU_EVENT_CASE(tens##7);  \
	PMU_EVENT_CASE(tens##8);  \
	PMU_EVENT_CASE(tens##9)

/* Each counter is a register of its own, whose name is part of the instruction. */
static inline uint64_t arch_pmu_read(uint32_t counter)
{
	uint64_t value = 0;

	switch (counter) {
		PMU_TEN_EVENT_CASES();
		PMU_TEN_EVENT_CASES(1);
		PMU_TEN_EVENT_CASES(2);
		PMU_EVENT_CASE(30);
		PMU_CASE(PMU_CYCLE_COUNTER, "pmccntr_el0");
		/* pmicntr_el0, which older assemblers do not know */
		PMU_CASE(PMU_INSTRUCTION_COUNTER, "s3_3_c9_c4_0");
	default:
		break;
	}
	return value;
}

#endif
