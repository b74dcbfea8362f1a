/* The probes that save the registers as a struct probe_frame and leave the rest to C. */
#include "arch/x86_64/stubs.h"
#include "arch/x86_64/unwind.inc"
#include "arch/layout.h"
#include "arch/x86_64/ring.inc"

#define PUSHED_BYTES (9 * 8)
/* Still in the red zone once everything is popped. Its offset counts from the saved rbp. */
#define DESTINATION_SLOT (-PUSHED_BYTES - 8)

.macro PUSH_FRAME
	.cfi_def_cfa_offset 16
	push %rbp
	.cfi_def_cfa_offset 24
	.cfi_offset %rbp, -24
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp register, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
	push %\register
	.endr
	mov %rsp, %rdi
.endm

/* A caller need not have aligned the stack. */
.macro CALL_ALIGNED function
	and $-16, %rsp
	call \function
	lea -PUSHED_BYTES(%rbp), %rsp
.endm

/* Leaves the flags alone. */
.macro POP_FRAME
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11, rbp
	pop %\register
	.endr
	.cfi_def_cfa %rsp, 16
	.cfi_restore %rbp
.endm

	.balign 64
BEGIN arch_enter_general
	PUSH_FRAME
	CALL_ALIGNED probe_enter
	mov %rax, DESTINATION_SLOT(%rbp)
	cmp $GO_TO_SITE_STUB, %dl
	POP_FRAME
	je 1f
	jb 2f
	jmp *DESTINATION_SLOT - 8(%rsp)
2:	add $8, %rsp
	.cfi_def_cfa_offset 8
	jmp *DESTINATION_SLOT - 16(%rsp)
	.cfi_def_cfa_offset 16
1:	add $16, %rsp
	CFI_POPPED_RETURN
	jmp *DESTINATION_SLOT - 24(%rsp)
END arch_enter_general

	.balign 64
BEGIN arch_leave_general
	PUSH_FRAME
	mov LEAVE_TICKS_SLOT + 8(%rbp), %rsi
	CALL_ALIGNED probe_leave
	POP_FRAME
	add $8, %rsp
	.cfi_def_cfa_offset 8
	ret
END arch_leave_general
