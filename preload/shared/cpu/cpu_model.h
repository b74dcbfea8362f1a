/* What this CPU says of itself. */
#ifndef TSCPROF_SHARED_CPU_CPU_MODEL_H
#define TSCPROF_SHARED_CPU_CPU_MODEL_H

#include <stdbool.h>
#include <stddef.h>

enum cpu_vendor {
	CPU_VENDOR_OTHER,
	CPU_VENDOR_INTEL,
	CPU_VENDOR_AMD,
};

/* The numbers are those of /proc/cpuinfo. */
struct cpu_model {
	enum cpu_vendor vendor;
	unsigned family;
	unsigned model;
};

struct cpu_model cpu_model_here(void);

bool cpu_counter_is_invariant(void);

/* Not for two threads at once. */
void cpu_name(char *name, size_t capacity);

#endif
