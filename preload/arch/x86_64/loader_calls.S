/* The two calls to and from the loader that C cannot make. */
#include "arch/x86_64/unwind.inc"
#include "arch/x86_64/stubs.h"

/* The SSE, AVX and AVX-512 registers, which may hold arguments and which the loader may use. */
#define XSAVE_COMPONENTS 0xe6
#define XSAVE_BYTES 2688
#define XSAVE_HEADER 512
#define XSAVE_HEADER_BYTES 64

#define PUSHED_BYTES (8 * 8)

.macro VECTOR_STATE with_xsave, without
	mov $XSAVE_COMPONENTS, %eax
	xor %edx, %edx
	cmpb $0, arch_has_xsave(%rip)
	je 1f
	\with_xsave (%rsp)
	jmp 2f
1:	\without (%rsp)
2:
.endm

/* The PLT has pushed the relocation's index, then the link map. */
BEGIN arch_lazy_trampoline
	.cfi_def_cfa_offset 24
	endbr64
	push %rbp
	.cfi_def_cfa_offset 32
	.cfi_offset %rbp, -32
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp register, r10, rax, r9, r8, rcx, rdx, rsi, rdi
	push %\register
	.endr
	sub $XSAVE_BYTES, %rsp
	and $-64, %rsp
	.set at, XSAVE_HEADER
	.rept XSAVE_HEADER_BYTES / 8
	movq $0, at(%rsp)
	.set at, at + 8
	.endr
	VECTOR_STATE xsave, fxsave
	mov 8(%rbp), %rdi
	mov 16(%rbp), %rsi
	call lazy_bind
	mov %rax, %r11
	VECTOR_STATE xrstor, fxrstor
	lea -PUSHED_BYTES(%rbp), %rsp
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, rbp
	pop %\register
	.endr
	.cfi_def_cfa %rsp, 24
	.cfi_restore %rbp
	add $16, %rsp
	.cfi_def_cfa_offset 8
	jmp *%r11
END arch_lazy_trampoline

/*
 * The callee returns to a `ret` in the other object. Under it lies a frame of the size that the
 * other's unwind table expects, with our return address at both ends: the `ret` takes the lower,
 * and an unwinder the upper. Any saved registers that an unwinder reads there are junk, so the real
 * ones are saved here.
 */
#define SAVED_FRAME_BYTES (7 * 8)

.macro CALL_THROUGH_FRAME
	call 1f
	.cfi_remember_state
	.cfi_def_cfa %r12, SAVED_FRAME_BYTES
	mov %r12, %rsp
	jmp .Lreturned
1:	mov (%rsp), %r10
	lea -8(%rsp), %rbp
	sub %rax, %rsp
	add $8, %rsp
	mov %r10, (%rsp)
	push %r8
	jmp *%rcx
	.cfi_restore_state
.endm

BEGIN arch_call_from
	.irp register, rbp, rbx, r12, r13, r14, r15
	push %\register
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\register, 0
	.endr
	mov %r8, %rax
	shr $RETURN_FRAME_SHIFT, %rax
	shl $64 - RETURN_FRAME_SHIFT, %r8
	shr $64 - RETURN_FRAME_SHIFT, %r8
	mov %rsp, %r12
	/* Either way, the callee must find the stack aligned. */
	test $8, %al
	jz .Lpadded
	CALL_THROUGH_FRAME
.Lpadded:
	.cfi_remember_state
	sub $8, %rsp
	.cfi_adjust_cfa_offset 8
	CALL_THROUGH_FRAME
	.cfi_restore_state
.Lreturned:
	.irp register, r15, r14, r13, r12, rbx, rbp
	pop %\register
	.cfi_adjust_cfa_offset -8
	.cfi_restore %\register
	.endr
	ret
END arch_call_from
