/* The exit probe. A site stub has pushed the low bits of the tag where a return address goes. */
#include "arch/x86_64/stubs.h"
#include "arch/x86_64/unwind.inc"
#include "arch/layout.h"
#include "arch/x86_64/ring.inc"
#include <tscprof.h>

#define TAG_BITS (%rsp)
#define SITE_OF_TAG(field) field - EVENT_EXIT * SITE_BYTES_PER_TAG
#define SITE_BYTES_LOG2 5
.if SITE_BYTES != 1 << SITE_BYTES_LOG2
.error "SITE_BYTES_LOG2 is wrong"
.endif

/* The probe fits in an aligned block, whose first word tells an unwinder where the sites are. */
#define BLOCK_BYTES 1024

/* rax = the tag's low bits, and rdx = the address from which SITE_OF_TAG counts. */
.macro LOAD_SITE
	mov TAG_BITS, %eax
	lea sites(%rip), %rdx
	lea (%rdx, %rax, SITE_BYTES_PER_TAG), %rdx
.endm

/* Records the exit with the ticks in r10, and returns to the caller. */
.macro RECORD_AND_RETURN
	LOAD_SITE
	cmpb $0, SITE_OF_TAG(SITE_LEAVES_IN_C)(%rdx)
	jne .Lslowly
	LOAD_RECORDER
	test %rcx, %rcx
	jz .Lslowly
	/* The test of stacks_before_exit(): C sees to a call that may be among the slowest. */
	FIND_ENTRY_PLACE TAG_BITS, %r11
	mov RECORDER_ENTRIES(%rcx, %r11), %r11
	test %r11, %r11
	jz .Lslowly
	mov SITE_OF_TAG(SITE_USUAL_TICKS)(%rdx), %edx
	add EVENT_TICKS(%r11), %rdx
	cmp %rdx, %r10
	ja .Lslowly
	MAKE_TAG TAG_BITS
	lea -EVENT_EXIT(%rdx), %rax
	cmp %rax, (%r11)
	jne .Lslowly
	CLAIM_SLOT .Lslowly
	mov %r10, EVENT_TICKS(%r11)
	LOAD_SITE
	mov SITE_OF_TAG(SITE_RETURN_ADDRESS)(%rdx), %rax
	.cfi_remember_state
	mov %rax, (%rsp)
	CFI_PLAIN_FRAME
	RESTORE_REGISTERS
	/* This pairs with the caller's own call, so the CPU predicts it. */
	ret
	.cfi_restore_state
.endm

.macro CFI_PLAIN_FRAME
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rsp
	.cfi_offset %rip, -8
.endm

.macro RECORD_COUNTER_AND_RETURN
	SAVE_OTHER_REGISTERS
	JOIN_COUNTER_HALVES
	mov %rax, %r10
	RECORD_AND_RETURN
.endm

	.balign BLOCK_BYTES
.Lblock:
	.quad sites + SITE_RETURN_ADDRESS - .
	.balign 64
BEGIN arch_leave
	.cfi_def_cfa %rsp, 8 + CFA_SKEW
	CFI_SKEWED_RSP
	.cfi_escape DW_CFA_expression, DWARF_RIP, 17, RIP_ROUNDED_DOWN(BLOCK_BYTES), \
		DW_OP_dup, DW_OP_deref, DW_OP_plus, DW_OP_breg(DWARF_RSP), 0, DW_OP_deref, \
		DW_OP_lit(EVENT_KIND_BITS), DW_OP_shr, DW_OP_lit(SITE_BYTES_LOG2), DW_OP_shl, \
		DW_OP_plus
	SAVE_COUNTER_REGISTERS
	cmpb $0, arch_leave_mode(%rip)
	jne .Lother_modes
	TSCPROF_FENCE_
	TSCPROF_READ_
	RECORD_COUNTER_AND_RETURN

	.balign 64
.Lother_modes:
	cmpb $LEAVE_UNFENCED, arch_leave_mode(%rip)
	jne .Lin_c
	TSCPROF_READ_
	RECORD_COUNTER_AND_RETURN

/* A wary process stamps here as always, so that the probe's calibrated share stays the same. */
.Lin_c:
	testb $LEAVE_GENERAL, arch_leave_mode(%rip)
	jnz .Lunstamped
	testb $LEAVE_UNFENCED, arch_leave_mode(%rip)
	jnz 1f
	TSCPROF_FENCE_
1:	TSCPROF_READ_
	SAVE_OTHER_REGISTERS
	JOIN_COUNTER_HALVES
	mov %rax, %r10
	jmp .Lslowly

.Lunstamped:
	SAVE_OTHER_REGISTERS
	mov $EVENT_UNSTAMPED, %r10d

/* Builds the stack that the general probe expects: tag bits, then the return address. */
.Lslowly:
	LOAD_SITE
	mov SITE_OF_TAG(SITE_RETURN_ADDRESS)(%rdx), %rdx
	mov %rdx, (%rsp)
	CFI_PLAIN_FRAME
	mov %r10, LEAVE_TICKS_SLOT - 8(%rsp)
	mov %rax, SPARE_SLOT(%rsp)
	RESTORE_REGISTERS
	push SPARE_SLOT(%rsp)
	.cfi_def_cfa_offset 16
	jmp arch_leave_general
END arch_leave
	/* Refuses to assemble if the probe has outgrown its block. */
	.org .Lblock + BLOCK_BYTES, 0xcc
