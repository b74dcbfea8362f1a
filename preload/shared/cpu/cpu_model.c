#include "shared/cpu/cpu_model.h"
#include "shared/text/text.h"

#if defined(__x86_64__)

#include <cpuid.h>

#define CPUID_BRAND 0x80000002
#define CPUID_BRAND_LEAVES 3
#define CPUID_POWER 0x80000007
#define INVARIANT_TSC (1U << 8)

bool cpu_counter_is_invariant(void)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(CPUID_POWER, &eax, &ebx, &ecx, &edx) && edx & INVARIANT_TSC;
}

static const char *padded_name(void)
{
	static unsigned brand[CPUID_BRAND_LEAVES + 1][4];

	for (unsigned i = 0; i < CPUID_BRAND_LEAVES; i++)
		__cpuid(CPUID_BRAND + i, brand[i][0], brand[i][1], brand[i][2], brand[i][3]);
	return (const char *)brand;
}

#define CPUID_SIGNATURE 1
#define SIGNATURE_MODEL(eax) ((eax) >> 4 & 0xf)
#define SIGNATURE_FAMILY(eax) ((eax) >> 8 & 0xf)
#define SIGNATURE_HIGH_MODEL(eax) ((eax) >> 12 & 0xf0)
#define SIGNATURE_MORE_FAMILY(eax) ((eax) >> 20 & 0xff)

struct cpu_model cpu_model_here(void)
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

#else

/* Arm's architecture requires it. */
bool cpu_counter_is_invariant(void)
{
	return true;
}

/* Its cores have part numbers, but no names. */
static const char *padded_name(void)
{
	return "aarch64";
}

struct cpu_model cpu_model_here(void)
{
	return (struct cpu_model){ .vendor = CPU_VENDOR_OTHER };
}

#endif

void cpu_name(char *name, size_t capacity)
{
	struct text text = text_over(name, capacity);
	const char *padded = padded_name();

	while (*padded == ' ')
		padded++;
	text_add(&text, padded);
	while (text.length && name[text.length - 1] == ' ')
		name[--text.length] = '\0';
}
