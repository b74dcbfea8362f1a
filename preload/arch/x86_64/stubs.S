/* One stub per wrapper and one per call site, assembled here so that no code is written. */
#include "arch/x86_64/stubs.h"
#include "arch/x86_64/unwind.inc"
#include "arch/layout.h"
#include "arch/x86_64/ring.inc"
#include <tscprof.h>

#define INT3 0xcc
#define WRAPPER_STUB_PUSHED_FROM 9
#define SITE_STUB_DISPLACEMENT (SITE_STUB_FENCE_BYTES + 2)
#define SITE_STUB_CALL_END (SITE_STUB_DISPLACEMENT + 4)
#define SITE_STUB_PUSHED_FROM (SITE_STUB_CALL_END + 5)
#define SITE_STUB_CODE_BYTES (SITE_STUB_PUSHED_FROM + 5)

/* The five-byte forms, whatever the operand, so that every stub has the same shape. */
.macro PUSH_32 value
	.byte 0x68
	.long \value
.endm

.macro JUMP_32 target
	.byte 0xe9
	.long \target - . - 4
.endm

/*
 * A patched slot holds one of these. The byte before each is where its countdown stub joins it, with
 * rcx still pushed.
 */
	.balign 64
	.skip ARCH_WRAPPER_STUB_BYTES - 1, INT3
BEGIN wrapper_stub_joins
	.cfi_escape STUB_CFA(ARCH_WRAPPER_STUB_BYTES, 8, WRAPPER_STUB_PUSHED_FROM)
	pop %rcx
	.globl arch_wrapper_stubs
	.hidden arch_wrapper_stubs
arch_wrapper_stubs:
	.set index, 0
	.rept MAX_WRAPPERS
	endbr64
	PUSH_32 index
	jmp *wrappers + index * WRAPPER_BYTES + WRAPPER_ENTRY(%rip)
	pop %rcx
	.set index, index + 1
	.endr
END wrapper_stub_joins

/*
 * Or one of these, where calls may be skipped. It is the whole cost of a skipped call, and fills one
 * cache line. Each has a last jump of its own, which the CPU therefore predicts. A call from at or
 * above the watched stack pointer goes to C, which learns that the call it last saw there has ended.
 * So does one from a thread whose storage is zeroed, or may not be there at all.
 */
#define COUNTDOWN_PUSHED_FROM 1
#define COUNTDOWN_POPPED_FROM 53
#define COUNTDOWN_JOINS_FROM 59
#define OFFSET_IN_STUB_FROM(offset) \
	DW_OP_breg(DWARF_RIP), 0, DW_OP_const1u, ARCH_COUNTDOWN_STUB_BYTES - 1, DW_OP_and, \
	DW_OP_const1u, offset, DW_OP_ge

	.balign ARCH_COUNTDOWN_STUB_BYTES
BEGIN arch_countdown_stubs
	.cfi_escape DW_CFA_def_cfa_expression, 31, OFFSET_IN_STUB_FROM(COUNTDOWN_PUSHED_FROM), \
		OFFSET_IN_STUB_FROM(COUNTDOWN_POPPED_FROM), DW_OP_minus, \
		OFFSET_IN_STUB_FROM(COUNTDOWN_JOINS_FROM), DW_OP_plus, DW_OP_lit(3), DW_OP_shl, \
		DW_OP_breg(DWARF_RSP), 8, DW_OP_plus
	.set index, 0
	.rept MAX_WRAPPERS
	push %rcx
	mov paused_flag(%rip), %rcx
	cmpb $0, (%rcx)
	jg 1f
	jl 2f
	LOAD_RECORDER
	jrcxz 2f
	mov RECORDER_COUNTDOWN_SHIFT(%rcx), %rcx
	add wrappers + index * WRAPPER_BYTES + WRAPPER_COUNTDOWN(%rip), %rcx
	cmpw $0, (%rcx)
	jle 2f
	cmp COUNTDOWN_WATCHED_STACK(%rcx), %esp
	jae 2f
	decq (%rcx)
1:	pop %rcx
	jmp *wrappers + index * WRAPPER_BYTES + WRAPPER_TARGET(%rip)
2:	JUMP_32 (arch_wrapper_stubs+index*ARCH_WRAPPER_STUB_BYTES-1)
	.set index, index + 1
	.endr
END arch_countdown_stubs
	/* Refuses to assemble if the stubs have outgrown their lines. */
	.org arch_countdown_stubs + MAX_WRAPPERS * ARCH_COUNTDOWN_STUB_BYTES

/*
 * Each makes one site's calls, with the stack just as the caller left it. The caller's return
 * address is in the site's record for good, so no exception, longjmp or coroutine can lose it.
 * An unwinder finds the record through the displacement in the stub's own call.
 *
 * The fence after the entry's stamp is here, behind the jump that chose the stub. Among many sites
 * that jump is mispredicted, and this way it resolves while the counter is still being read.
 */
	.balign 64
BEGIN arch_site_stubs
	.cfi_escape STUB_CFA(ARCH_SITE_STUB_BYTES, CFA_SKEW, SITE_STUB_PUSHED_FROM)
	CFI_SKEWED_RSP
	.cfi_escape DW_CFA_expression, DWARF_RIP, 14, RIP_ROUNDED_DOWN(ARCH_SITE_STUB_BYTES), \
		DW_OP_dup, DW_OP_plus_uconst, SITE_STUB_DISPLACEMENT, DW_OP_deref_size, 4, \
		DW_OP_plus, DW_OP_plus_uconst, \
		SITE_STUB_CALL_END + SITE_RETURN_ADDRESS - SITE_TARGET
	.set index, 0
	.rept TRACE_MAX_SITES
	TSCPROF_FENCE_
	call *sites + index * SITE_BYTES + SITE_TARGET(%rip)
	PUSH_32 (index<<EVENT_KIND_BITS|EVENT_EXIT)
	JUMP_32 arch_leave
	.fill ARCH_SITE_STUB_BYTES - SITE_STUB_CODE_BYTES, 1, INT3
	.set index, index + 1
	.endr
END arch_site_stubs
