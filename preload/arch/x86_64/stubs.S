/* One stub per wrapper and one per call site, assembled here so that no code is written. */
#include "arch/x86_64/stubs.h"
#include "arch/x86_64/unwind.inc"
#include "arch/layout.h"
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

/* A patched slot holds one of these. */
	.balign 64
BEGIN arch_wrapper_stubs
	.cfi_escape STUB_CFA(ARCH_WRAPPER_STUB_BYTES, 8, WRAPPER_STUB_PUSHED_FROM)
	.set index, 0
	.rept MAX_WRAPPERS
	endbr64
	PUSH_32 index
	jmp *wrappers + index * WRAPPER_BYTES + WRAPPER_ENTRY(%rip)
	int3
	.set index, index + 1
	.endr
END arch_wrapper_stubs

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
