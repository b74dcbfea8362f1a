#include "shared/cpu/clock_choice.h"
#include <string.h>

static bool is_one_of(const char *name, const char *const *names)
{
	for (; *names; names++)
		if (strcmp(name, *names) == 0)
			return true;
	return false;
}

struct clock_verdict clock_judge(struct clock_facts facts)
{
	static const char *const counters[] = { "tsc", "arch_sys_counter", NULL };
	static const char *const last_resorts[] = { "hpet", "acpi_pm", "jiffies", "refined-jiffies",
						    NULL };
	/* These are built on the counter, and are the default when a host hides its flags. */
	static const char *const hypervisors[] = { "kvm-clock", "xen",
						   "hyperv_clocksource_tsc_page", NULL };

	if (is_one_of(facts.clocksource, counters))
		return (struct clock_verdict){ true, "the kernel keeps time with the counter" };
	if (is_one_of(facts.clocksource, last_resorts))
		return (struct clock_verdict){ false, "the kernel has rejected the counter" };
	if (facts.is_invariant)
		return (struct clock_verdict){ true, "the CPU's counter keeps one rate" };
	if (is_one_of(facts.clocksource, hypervisors))
		return (struct clock_verdict){ true, "the hypervisor keeps time with the counter" };
	return (struct clock_verdict){ false, "the counter's rate may follow the CPU's speed" };
}
