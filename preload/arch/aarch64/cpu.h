/* The inline parts of arch.h for aarch64. */
#ifndef TSCPROF_ARCH_AARCH64_CPU_H
#define TSCPROF_ARCH_AARCH64_CPU_H

#include "arch/aarch64/stubs.h"
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <tscprof.h>

#define ARCH_MACHINE EM_AARCH64
#define ARCH_RELOCATION_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define ARCH_RELOCATION_GLOB_DAT R_AARCH64_GLOB_DAT
#define ARCH_RELOCATION_ABSOLUTE R_AARCH64_ABS64
#define ARCH_RELOCATION_RELATIVE R_AARCH64_RELATIVE
#define ARCH_RELOCATION_IRELATIVE R_AARCH64_IRELATIVE
#define ARCH_RELOCATION_COPY R_AARCH64_COPY
/* STO_AARCH64_VARIANT_PCS, which older headers lack. A system call would wipe its SVE arguments. */
#define ARCH_FOREIGN_CONVENTION 0x80
/* How arch_fixup names an entry of .rela.plt. */
#define ARCH_FIXUP_RELOCATION(index) ((index) * sizeof(Elf64_Rela))

#define ARCH_VDSO_CLOCK_GETTIME "__kernel_clock_gettime"
#define ARCH_VDSO_GETTIMEOFDAY "__kernel_gettimeofday"

#define ARCH_REGISTER_ARGUMENTS 8

#define ARCH_DWARF_FRAME_POINTER 29
#define ARCH_DWARF_STACK_POINTER 31
#define ARCH_DWARF_CODE_POINTER 32

/* How far arch_stack_pointer() lies below the caller's own. */
#define ARCH_CALL_PUSHES_BYTES 0

/* Calls are skipped in C here, behind the ordinary stubs. */
#define arch_countdown_stubs arch_wrapper_stubs
#define ARCH_COUNTDOWN_STUB_BYTES ARCH_WRAPPER_STUB_BYTES

/* The registers that the probes save, as they lie on the stack. They restore them all. */
struct probe_frame {
	union {
		uint64_t arguments[ARCH_REGISTER_ARGUMENTS];
		uint64_t result;
	};
	uint64_t x8_to_x15[8];
	uint64_t x18;
	uint64_t index; /* on entry the wrapper's; on exit the low bits of the event's tag */
	uint64_t frame_pointer;
	uintptr_t return_address;
	uint64_t stack_arguments[];
};
_Static_assert(offsetof(struct probe_frame, x18) == FRAME_X18_AND_INDEX, "FRAME_X18_AND_INDEX");
_Static_assert(offsetof(struct probe_frame, frame_pointer) == FRAME_RECORD, "FRAME_RECORD");
_Static_assert(sizeof(struct probe_frame) == FRAME_BYTES, "FRAME_BYTES");

/* The caller's own. A callee that makes calls must first lower it, to save its return address. */
static inline uintptr_t arch_stack_pointer(const struct probe_frame *frame)
{
	return (uintptr_t)frame->stack_arguments;
}

/* `number` counts from 1. */
static inline uint64_t arch_argument(const struct probe_frame *frame, unsigned number)
{
	unsigned position = number - 1;

	return position < ARCH_REGISTER_ARGUMENTS
		       ? frame->arguments[position]
		       : frame->stack_arguments[position - ARCH_REGISTER_ARGUMENTS];
}

/* Never signed: even a tail call authenticates it before it jumps. */
static inline uintptr_t arch_return_address(const struct probe_frame *frame)
{
	return frame->return_address;
}

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

/* Sets a word that is 0, in a way that no signal handler can split. */
static inline bool arch_claim(uint64_t *word, uint64_t value)
{
	uint64_t expected = 0;

	__atomic_signal_fence(__ATOMIC_SEQ_CST);

	bool claimed = __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED,
						   __ATOMIC_RELAXED);

	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return claimed;
}

/* The same kind of addition. */
static inline void arch_add(uint64_t *word, int64_t amount)
{
	__atomic_add_fetch(word, amount, __ATOMIC_RELAXED);
}

/* A return address as it was found on the stack, less any signature. */
static inline uintptr_t arch_plain_address(uintptr_t saved)
{
	register uintptr_t x30 __asm__("x30") = saved;

	__asm__("hint 7" : "+r"(x30)); /* xpaclri, which older CPUs pass over */
	return x30;
}

/* The fence of TSCPROF_FENCE=cpuid, which like that instruction also waits for stores. */
static inline void arch_serialize(void)
{
	__asm__ volatile("dsb sy\n\tisb" : : : "memory");
}

static inline void arch_copy(void *to, const void *from, size_t bytes)
{
	memcpy(to, from, bytes);
}

static inline void arch_clear(void *memory, size_t bytes)
{
	memset(memory, 0, bytes);
}

static inline uintptr_t arch_thread_pointer(void)
{
	return (uintptr_t)__builtin_thread_pointer();
}

/* One unprivileged instruction sets it, so any call may come with a new one. */
#define ARCH_THREAD_POINTER_IS_ANNOUNCED false
#define ARCH_THREAD_BLOCK_POINTS_TO_ITSELF false

static inline uintptr_t arch_thread_register(unsigned long capabilities,
					     long (*ask)(long, long, long, long, long, long, long))
{
	(void)capabilities, (void)ask;
	return arch_thread_pointer();
}

/* There is no such system call here. */
#define ARCH_PRCTL_NUMBER (-1)

static inline bool arch_prctl_sets_thread_pointer(uint64_t option)
{
	(void)option;
	return false;
}

/* glibc keeps it in the fourteenth word, scrambled with a guard that the loader exports. */
#define JUMP_BUFFER_STACK_WORD 13
extern const uintptr_t __pointer_chk_guard __attribute__((weak, visibility("default")));

/* The highest arch_stack_pointer() of the calls that a longjmp to this buffer abandons. */
static inline uintptr_t arch_stack_abandoned_by(const uintptr_t *jump_buffer)
{
	return &__pointer_chk_guard ? jump_buffer[JUMP_BUFFER_STACK_WORD] ^ __pointer_chk_guard : 0;
}

#define ARCH_CHAIN_LINK_CYCLES TSCPROF_LINK_CYCLES_
#define ARCH_CHAIN TSCPROF_CHAIN_

#endif
