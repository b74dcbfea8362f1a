/*
 * Keeps light sampling light. Samples cost little, but while events are attached the kernel also
 * works at each context switch, fork and exit. So the sampler takes them off, and rests, whenever
 * that work outgrows a small share of the program's own.
 */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_BUDGET_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_BUDGET_H

#include <stdint.h>

#define BUDGET_LONGEST_REST_NS (400 * 1000 * 1000)

/* All zeros is a fresh one. */
struct budget {
	double debt_ns;
};

/* What happened between two drains of the rings. */
struct budget_period {
	uint64_t wall_ns;
	uint64_t sampled_ns;  /* the program's CPU time in user mode */
	uint64_t records;     /* other than samples */
	uint64_t attached_ns; /* the CPU time that attaching took, if it began the period */
};

/* Returns for how long to rest, or 0 to go on. */
uint64_t budget_charge(struct budget *budget, struct budget_period period);

#endif
