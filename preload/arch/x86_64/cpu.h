/* The inline parts of arch.h for x86-64. */
#ifndef TSCPROF_ARCH_X86_64_CPU_H
#define TSCPROF_ARCH_X86_64_CPU_H

#include "arch/x86_64/stubs.h"
#include <asm/prctl.h>
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <tscprof.h>

#define ARCH_MACHINE EM_X86_64
#define ARCH_RELOCATION_JUMP_SLOT R_X86_64_JUMP_SLOT
#define ARCH_RELOCATION_GLOB_DAT R_X86_64_GLOB_DAT
#define ARCH_RELOCATION_ABSOLUTE R_X86_64_64
#define ARCH_RELOCATION_RELATIVE R_X86_64_RELATIVE
#define ARCH_RELOCATION_IRELATIVE R_X86_64_IRELATIVE
#define ARCH_RELOCATION_COPY R_X86_64_COPY
/* Bits of st_other that mark a calling convention which the probes do not keep. */
#define ARCH_FOREIGN_CONVENTION 0
/* How arch_fixup names an entry of .rela.plt. */
#define ARCH_FIXUP_RELOCATION(index) (index)

#define ARCH_VDSO_CLOCK_GETTIME "__vdso_clock_gettime"
#define ARCH_VDSO_GETTIMEOFDAY "__vdso_gettimeofday"

#define ARCH_REGISTER_ARGUMENTS 6

#define ARCH_DWARF_FRAME_POINTER 6
#define ARCH_DWARF_STACK_POINTER 7
#define ARCH_DWARF_CODE_POINTER 16

/* How far arch_stack_pointer() lies below the caller's own. */
#define ARCH_CALL_PUSHES_BYTES 8

/* The registers that the general probe saves, as they lie on the stack. It restores them all. */
struct probe_frame {
	uint64_t arguments[ARCH_REGISTER_ARGUMENTS];
	uint64_t result;
	uint64_t scratch[2];
	uint64_t frame_pointer;
	uint64_t index; /* on entry the wrapper's; on exit the low bits of the event's tag */
	uintptr_t return_address;
	uint64_t stack_arguments[];
};

/* `number` counts from 1. */
static inline uint64_t arch_argument(const struct probe_frame *frame, unsigned number)
{
	return number <= ARCH_REGISTER_ARGUMENTS
		       ? frame->arguments[number - 1]
		       : frame->stack_arguments[number - 1 - ARCH_REGISTER_ARGUMENTS];
}

/* The same at a call's entry and its exit, and lower for each call inside it. */
static inline uintptr_t arch_stack_pointer(const struct probe_frame *frame)
{
	return (uintptr_t)&frame->return_address;
}

static inline uintptr_t arch_return_address(const struct probe_frame *frame)
{
	return frame->return_address;
}

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

/* Sets a word that is 0, in a way that no signal handler can split. Other threads keep away. */
static inline bool arch_claim(uint64_t *word, uint64_t value)
{
	uint64_t expected = 0;
	bool claimed;

	__asm__ volatile("cmpxchg %3, %1"
			 : "=@ccz"(claimed), "+m"(*word), "+a"(expected)
			 : "r"(value)
			 : "memory");
	return claimed;
}

/* The same kind of addition. */
static inline void arch_add(uint64_t *word, int64_t amount)
{
	__asm__ volatile("addq %1, %0" : "+m"(*word) : "er"(amount));
}

/* A return address as it was found on the stack. */
static inline uintptr_t arch_plain_address(uintptr_t saved)
{
	return saved;
}

/* The fence of TSCPROF_FENCE=cpuid. */
static inline void arch_serialize(void)
{
	unsigned eax = 0;

	__asm__ volatile("cpuid" : "+a"(eax) : : "rbx", "rcx", "rdx", "memory");
}

/* For ring segments: several times faster than a loop on general registers. */
static inline void arch_copy(void *to, const void *from, size_t bytes)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

static inline void arch_clear(void *memory, size_t bytes)
{
	__asm__ volatile("rep stosb" : "+D"(memory), "+c"(bytes) : "a"(0) : "memory");
}

static inline uintptr_t arch_thread_pointer(void)
{
	uintptr_t pointer;

	/* gcc has __builtin_thread_pointer() here only from version 11. */
	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

/* A program almost always asks the kernel to set it, and a hook sees that. */
#define ARCH_THREAD_POINTER_IS_ANNOUNCED true
/* arch_thread_pointer(), like all compiled code, trusts the first word that it points to. */
#define ARCH_THREAD_BLOCK_POINTS_TO_ITSELF true

/* HWCAP2_FSGSBASE, which headers before Linux 5.9 lack. */
#define CAPABILITY_FSGSBASE (1U << 1)

/* Reads the register itself. `capabilities` is AT_HWCAP2, and `ask` makes a system call. */
static inline uintptr_t arch_thread_register(unsigned long capabilities,
					     long (*ask)(long, long, long, long, long, long, long))
{
	uintptr_t base = 0;

	if (capabilities & CAPABILITY_FSGSBASE)
		__asm__ volatile("rdfsbase %0" : "=r"(base));
	else
		ask(SYS_arch_prctl, ARCH_GET_FS, (long)&base, 0, 0, 0, 0);
	return base;
}

#define ARCH_PRCTL_NUMBER SYS_arch_prctl

static inline bool arch_prctl_sets_thread_pointer(uint64_t option)
{
	return (int)option == ARCH_SET_FS;
}

/* glibc keeps it in the seventh word, scrambled with the guard in the thread's control block. */
#define JUMP_BUFFER_STACK_WORD 6
#define POINTER_GUARD_OFFSET 0x30
#define POINTER_GUARD_ROTATION 17

/* The highest arch_stack_pointer() of the calls that a longjmp to this buffer abandons. */
static inline uintptr_t arch_stack_abandoned_by(const uintptr_t *jump_buffer)
{
	uintptr_t word = jump_buffer[JUMP_BUFFER_STACK_WORD];

	word = word >> POINTER_GUARD_ROTATION | word << (64 - POINTER_GUARD_ROTATION);
	return (word ^ *(const uintptr_t *)(arch_thread_pointer() + POINTER_GUARD_OFFSET)) -
	       sizeof(uintptr_t);
}

#define ARCH_CHAIN_LINK_CYCLES TSCPROF_LINK_CYCLES_
#define ARCH_CHAIN TSCPROF_CHAIN_

#endif
