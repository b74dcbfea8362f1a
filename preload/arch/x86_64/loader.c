/* Recognises the few instructions that we need in the loader and in its callers. */
#include "arch/arch.h"
#include <cpuid.h>
#include <string.h>

#define TRAMPOLINE_SEARCH_BYTES 256
#define CPUID_FEATURES 1

bool arch_has_xsave;

arch_fixup *arch_find_fixup(uintptr_t trampoline)
{
	/* mov 16(%rbx), %rsi; mov 8(%rbx), %rdi; call: the index and the link map go to it. */
	static const uint8_t call[] = { 0x48, 0x8b, 0x73, 0x10, 0x48, 0x8b, 0x7b, 0x08, 0xe8 };

	for (uintptr_t at = trampoline; at < trampoline + TRAMPOLINE_SEARCH_BYTES; at++) {
		int32_t displacement;
		unsigned eax, ebx, ecx, edx;

		if (memcmp((const void *)at, call, sizeof(call)) != 0)
			continue;
		__cpuid(CPUID_FEATURES, eax, ebx, ecx, edx);
		arch_has_xsave = ecx & bit_OSXSAVE;
		memcpy(&displacement, (const void *)(at + sizeof(call)), sizeof(displacement));
		return (arch_fixup *)(at + sizeof(call) + sizeof(displacement) + displacement);
	}
	return NULL;
}

bool arch_can_return_elsewhere(void)
{
	uintptr_t shadow_stack = 0;

	/* This does nothing where shadow stacks are off or unknown. */
	__asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
	return !shadow_stack;
}
