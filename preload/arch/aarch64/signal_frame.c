/* What the kernel puts on the stack for a signal handler. */
#include "arch/arch.h"
#include <signal.h>
#include <ucontext.h>

#define LINK_REGISTER 30

bool arch_is_signal_return(uintptr_t address, uintptr_t end)
{
	/* The number of rt_sigreturn goes into x8, and then comes the system call. */
	static const uint32_t code[] = { 0xd2801168, 0xd4000001 };

	return end - address >= sizeof(code) && !memcmp((const void *)address, code, sizeof(code));
}

struct arch_signal_slots arch_signal_slots(uintptr_t stack_pointer)
{
	uintptr_t context = stack_pointer + sizeof(siginfo_t);

	return (struct arch_signal_slots){
		.code_pointer = context + offsetof(ucontext_t, uc_mcontext.pc),
		.stack_pointer = context + offsetof(ucontext_t, uc_mcontext.sp),
		.frame_pointer =
			context + offsetof(ucontext_t, uc_mcontext.regs[ARCH_DWARF_FRAME_POINTER]),
		.link = context + offsetof(ucontext_t, uc_mcontext.regs[LINK_REGISTER]),
	};
}
