#include "sampler/host_cpu.h"
#include "base/cleanup.h"
#include <string.h>

static void take_field(struct cpu_model *cpu, const char *line)
{
	const char *value = strchrnul(line, ':');

	if (!strcmp(value, ": GenuineIntel\n"))
		cpu->vendor = CPU_VENDOR_INTEL;
	else if (!strcmp(value, ": AuthenticAMD\n"))
		cpu->vendor = CPU_VENDOR_AMD;
	else if (*value && strstr(line, "cpu family\t") == line)
		cpu->family = strtoul(value + 1, NULL, 10);
	else if (*value && strstr(line, "model\t") == line)
		cpu->model = strtoul(value + 1, NULL, 10);
}

struct cpu_model host_cpu_model(void)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/cpuinfo", "re");
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	struct cpu_model cpu = { CPU_VENDOR_OTHER };

	while (file && getline(&line, &capacity, file) > 0 && *line != '\n')
		take_field(&cpu, line);
	return cpu;
}
