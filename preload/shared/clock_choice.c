#include "shared/clock_choice.h"
#include "shared/text.h"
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

#if defined(__x86_64__)
#include <cpuid.h>

#define CPUID_BRAND 0x80000002
#define CPUID_BRAND_LEAVES 3
#define CPUID_POWER 0x80000007
#define INVARIANT_TSC (1U << 8)

bool clock_counter_is_invariant(void)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(CPUID_POWER, &eax, &ebx, &ecx, &edx) && edx & INVARIANT_TSC;
}

void clock_cpu_name(char *name, size_t capacity)
{
	unsigned brand[CPUID_BRAND_LEAVES + 1][4] = { { 0 } };
	struct text text = text_over(name, capacity);

	for (unsigned i = 0; i < CPUID_BRAND_LEAVES; i++)
		__cpuid(CPUID_BRAND + i, brand[i][0], brand[i][1], brand[i][2], brand[i][3]);
	text_add(&text, (const char *)brand);
	while (text.length && name[text.length - 1] == ' ')
		name[--text.length] = '\0';
}
#else
/* The architecture requires it. */
bool clock_counter_is_invariant(void)
{
	return true;
}

void clock_cpu_name(char *name, size_t capacity)
{
	struct text text = text_over(name, capacity);

	text_add(&text, "aarch64");
}
#endif
