#include "shared/cpu/cpu_model.h"
#include "arch/arch.h"

struct cpu_model cpu_model_here(void)
{
	return arch_cpu_model();
}
