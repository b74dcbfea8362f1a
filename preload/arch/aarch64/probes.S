/*
 * The probes save the registers as a struct probe_frame and leave the rest to C, which uses no
 * vector register. Only x16, x17 and the flags change: a caller may know what its callee spares.
 */
#include "arch/aarch64/stubs.h"
#include "arch/layout.h"
#include "arch/aarch64/unwind.inc"

.if SITE_BYTES != 1 << SITE_BYTES_LOG2
.error "SITE_BYTES_LOG2 is wrong"
.endif

.macro EACH_PAIR operation
	\operation x0, x1, [sp]
	\operation x2, x3, [sp, 16]
	\operation x4, x5, [sp, 32]
	\operation x6, x7, [sp, 48]
	\operation x8, x9, [sp, 64]
	\operation x10, x11, [sp, 80]
	\operation x12, x13, [sp, 96]
	\operation x14, x15, [sp, 112]
.endm

/* Takes the frame's index in x16, and leaves its address in x0. */
.macro PUSH_FRAME
	sub sp, sp, FRAME_BYTES
	.cfi_def_cfa_offset FRAME_BYTES
	EACH_PAIR stp
	stp x18, x16, [sp, FRAME_X18_AND_INDEX]
	stp x29, x30, [sp, FRAME_RECORD]
	.cfi_offset x29, FRAME_RECORD - FRAME_BYTES
	.cfi_offset x30, FRAME_RECORD + 8 - FRAME_BYTES
	add x29, sp, FRAME_RECORD
	mov x0, sp
.endm

.macro POP_FRAME
	EACH_PAIR ldp
	ldr x18, [sp, FRAME_X18_AND_INDEX]
	ldp x29, x30, [sp, FRAME_RECORD]
	.cfi_restore x29
	.cfi_same_value x30
	add sp, sp, FRAME_BYTES
	.cfi_def_cfa_offset 0
.endm

.macro LOAD_X17 symbol
	adrp x17, \symbol
	add x17, x17, :lo12:\symbol
.endm

/* x17 = the record of the site with this number. */
.macro LOAD_SITE number
	LOAD_X17 sites
	add x17, x17, \number, lsl SITE_BYTES_LOG2
.endm

/* x16 is the wrapper's stub. */
	.balign 64
BEGIN arch_enter_general
	LOAD_X17 arch_wrapper_stubs
	sub x16, x16, x17
	lsr x16, x16, WRAPPER_STUB_BYTES_LOG2
	PUSH_FRAME
	bl probe_enter
	mov x16, x0
	and x17, x1, 1
	POP_FRAME
	cbnz x17, 1f
	br x16
1:	mov x30, x16
	CFI_RETURN_IN_SITE
	ldr w16, [x30, SITE_STUB_NUMBER]
	LOAD_SITE x16
	ldr x17, [x17, SITE_TARGET]
	br x30
END arch_enter_general

/* x30 is the site's stub. */
	.balign 64
BEGIN arch_leave
	CFI_RETURN_IN_SITE
	ldr w16, [x30, SITE_STUB_NUMBER]
	LOAD_SITE x16
	lsl x16, x16, EVENT_KIND_BITS
	add x16, x16, EVENT_EXIT
	ldr x30, [x17, SITE_RETURN_ADDRESS]
	.cfi_def_cfa sp, 0
	.cfi_restore sp
	.cfi_same_value x30
	PUSH_FRAME
	mov x1, EVENT_UNSTAMPED
	bl probe_leave
	POP_FRAME
	/* This pairs with the caller's own call, so the CPU predicts it. */
	ret
END arch_leave
