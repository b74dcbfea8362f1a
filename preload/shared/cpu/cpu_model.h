/* Which CPU this is, as far as the choice of hardware events depends on it. */
#ifndef TSCPROF_CPU_MODEL_H
#define TSCPROF_CPU_MODEL_H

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

#endif
