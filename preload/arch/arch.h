/*
 * What a CPU must provide. Its own cpu.h adds the inline parts: arch_system_call(), arch_claim(),
 * arch_add(), arch_plain_address(), arch_serialize(), arch_copy(), arch_clear(),
 * arch_thread_pointer() and its kin, ARCH_CHAIN and the relocation types. Its pmu.h adds
 * arch_pmu_read() and ARCH_PMU_USER_ACCESS.
 */
#ifndef TSCPROF_ARCH_ARCH_H
#define TSCPROF_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include "arch/x86_64/cpu.h"
#include "arch/x86_64/pmu.h"
#elif defined(__aarch64__)
#include "arch/aarch64/cpu.h"
#include "arch/aarch64/pmu.h"
#else
#error "tscprof supports x86-64 and aarch64"
#endif

#pragma GCC visibility push(hidden)

/* ---- Stubs and probes ---- */

/* Stub i belongs to wrappers[i] or sites[i]. */
extern const char arch_wrapper_stubs[];
extern const char arch_site_stubs[];

/* This one skips the call if the wrapper's countdown allows, and otherwise goes on to its stub. */
extern const char arch_countdown_stubs[];

/* How calls are recorded in this run. */
struct arch_probe_mode {
	bool fenced;

	bool general; /* Every call needs the C probe: another clock, another fence, or counters. */
};

struct arch_probes {
	const void *entry;	/* the quickest for a plain function */
	const void *resumption; /* where the general probe may hand a call back to it, or NULL */
};

/* Also sets the way out of site stubs. */
struct arch_probes arch_probe_init(struct arch_probe_mode mode);

/* While this is set, exits reach probe_leave() without a look at thread-local storage. */
void arch_set_wary(bool is_wary);

/* The `entry` that saves the registers and calls probe_enter(). */
extern const char arch_enter_general[];

/* Where site stubs go once their call has returned. */
extern const char arch_leave[];

/* In the general probe: the low word of a floating-point argument, from 0, or of the result. */
uint64_t arch_float_register(unsigned index);

/* `top` must be aligned to 16 bytes. */
void arch_call_on_stack(void *context, void (*work)(void *context), void *top);

/* ---- The loader ---- */

/* The loader's routine that binds one lazy slot and returns its value. */
typedef uintptr_t arch_fixup(void *link_map, uintptr_t relocation);

/* Finds that routine in the loader's lazy-binding trampoline. NULL if this one is unfamiliar. */
arch_fixup *arch_find_fixup(uintptr_t trampoline);

/* Stands in for that trampoline: calls lazy_bind(), then jumps to its result. */
extern const char arch_lazy_trampoline[];

/* False under a shadow stack, where a function can return only to its real caller. */
bool arch_can_return_elsewhere(void);

/*
 * Code over which one unwind rule holds: the caller's stack pointer is a register plus an offset.
 */
struct unwind_row {
	uintptr_t start;
	uintptr_t end;
	uintptr_t function_end;
	uint32_t base; /* the register's DWARF number */
	int64_t offset;
	bool is_plain; /* The function's rules so far only save registers on the stack. */
};

/*
 * These find code through which arch_call_from() can return, or give 0. An unwinder can pass
 * through what the first finds.
 */
uintptr_t arch_find_described_return(const struct unwind_row *row);
uintptr_t arch_find_return(uintptr_t start, uintptr_t end);

/* Calls `function`, which sees a return address within the code that was found. */
uintptr_t arch_call_from(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t function,
			 uintptr_t found_return);

/* ---- Reading single instructions. Only [start, end) is read, and 0 means "none". ---- */

/* Where a direct call or jump leads, or the slot through which an indirect one goes. */
struct arch_branch {
	uintptr_t target;
	uintptr_t slot;
};

/* The call that ends at this address. */
struct arch_branch arch_call_before(uintptr_t address, uintptr_t start);

/* The call or long jump that begins here, if these bytes can be one. */
struct arch_branch arch_branch_at(uintptr_t address, uintptr_t end);

/* The jump of any length that begins here, if these bytes can be one. */
struct arch_branch arch_jump_at(uintptr_t address, uintptr_t end);

/* The slot of the PLT entry that begins here. */
uintptr_t arch_plt_slot(uintptr_t address, uintptr_t end);

/* Whether a system call is made here. */
bool arch_is_system_call(uintptr_t address, uintptr_t end);

/* Whether the code to which signal handlers return begins here. It is at most so long. */
bool arch_is_signal_return(uintptr_t address, uintptr_t end);
#define ARCH_SIGNAL_RETURN_BYTES 9

/* Where the kernel has saved the interrupted code's registers. `link` is 0 if the CPU has none. */
struct arch_signal_slots {
	uintptr_t code_pointer;
	uintptr_t stack_pointer;
	uintptr_t frame_pointer;
	uintptr_t link;
};

/* Takes the stack pointer with which the handler returns. */
struct arch_signal_slots arch_signal_slots(uintptr_t stack_pointer);

/* Whether the row's code reads the return address, or takes the address of the frame. */
bool arch_row_reads_return_address(const struct unwind_row *row);

/* The same for a whole function whose frame is not described. In doubt, it does. */
bool arch_may_read_return_address(uintptr_t start, uintptr_t end);

/* A change of a few bytes of code. */
struct arch_code_edit {
	uintptr_t address; /* 0 if there is nothing to change */
	size_t bytes;
	uint8_t code[sizeof(uint64_t)];
};

/*
 * If the loader has made the PLT's jump at this address a direct one to the slot's value, returns
 * what makes it go through the slot again.
 */
struct arch_code_edit arch_plt_repair(uintptr_t jump, uintptr_t slot, uintptr_t start,
				      uintptr_t end);

/* ---- Reading code. These may use vector registers, and err towards reporting too much. ---- */

/* Reports each address within [low, high) that the code in [start, end) computes. */
void arch_scan_addresses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t address), void *context);

/* Reports each use of a GOT slot within [low, high], and whether it only jumps through it. */
void arch_scan_slot_uses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t slot, bool is_call), void *context);

#pragma GCC visibility pop

#endif
