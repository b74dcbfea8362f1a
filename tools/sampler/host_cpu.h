#ifndef TSCPROF_SAMPLER_HOST_CPU_H
#define TSCPROF_SAMPLER_HOST_CPU_H

#include "shared/cpu_model.h"

/* The first CPU of this machine, as the kernel describes it. */
struct cpu_model host_cpu_model(void);

#endif
