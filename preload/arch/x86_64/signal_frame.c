/* What the kernel puts on the stack for a signal handler. */
#include "arch/arch.h"
#include <string.h>
#include <ucontext.h>

bool arch_is_signal_return(uintptr_t address, uintptr_t end)
{
	/* The number of rt_sigreturn goes into rax, or eax, and then comes the system call. */
	static const uint8_t wide[] = { 0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05 };
	static const uint8_t narrow[] = { 0xb8, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05 };
	const void *code = (const void *)address;

	return (end - address >= sizeof(wide) && !memcmp(code, wide, sizeof(wide))) ||
	       (end - address >= sizeof(narrow) && !memcmp(code, narrow, sizeof(narrow)));
}

struct arch_signal_slots arch_signal_slots(uintptr_t stack_pointer)
{
	uintptr_t registers = stack_pointer + offsetof(ucontext_t, uc_mcontext.gregs);

	return (struct arch_signal_slots){
		.code_pointer = registers + REG_RIP * sizeof(greg_t),
		.stack_pointer = registers + REG_RSP * sizeof(greg_t),
		.frame_pointer = registers + REG_RBP * sizeof(greg_t),
	};
}
