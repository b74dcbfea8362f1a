/* The two calls to and from the loader that C cannot make. */
#include "arch/aarch64/stubs.h"
#include "arch/assembly.inc"
#include "shared/format/trace_format.h"

#define PLT_PUSHED_BYTES 16
#define SAVED_BYTES 208
#define WORD_BYTES_LOG2 3

/* The field of an ldp that says how many words it pops. */
#define LDP_WORDS_LOW_BIT 15
#define LDP_WORDS_BITS 7

/* The registers that the loader's own trampoline keeps. It binds variant conventions at once. */
.macro EACH_PAIR operation
	\operation x0, x1, [sp]
	\operation x2, x3, [sp, 16]
	\operation x4, x5, [sp, 32]
	\operation x6, x7, [sp, 48]
	\operation x8, x9, [sp, 64]
	\operation q0, q1, [sp, 80]
	\operation q2, q3, [sp, 112]
	\operation q4, q5, [sp, 144]
	\operation q6, q7, [sp, 176]
.endm

/*
 * The PLT has pushed the slot's address and x30. x16 points to the resolver's entry in the GOT,
 * which the link map precedes and the first slot follows.
 */
	.balign 16
BEGIN arch_lazy_trampoline
	.cfi_def_cfa_offset PLT_PUSHED_BYTES
	.cfi_offset x30, -8
	sub sp, sp, SAVED_BYTES
	.cfi_adjust_cfa_offset SAVED_BYTES
	EACH_PAIR stp
	ldr x0, [x16, -WORD_BYTES]
	ldr x1, [sp, SAVED_BYTES]
	sub x1, x1, x16
	sub x1, x1, WORD_BYTES
	lsr x1, x1, WORD_BYTES_LOG2
	bl lazy_bind
	mov x16, x0
	EACH_PAIR ldp
	add sp, sp, SAVED_BYTES
	.cfi_adjust_cfa_offset -SAVED_BYTES
	ldp x17, x30, [sp], PLT_PUSHED_BYTES
	.cfi_def_cfa_offset 0
	.cfi_restore x30
	br x16
END arch_lazy_trampoline

#define KEPT_BYTES 160

/* Saves a pair that a callee must keep, `at` bytes into arch_call_from's frame. */
.macro SAVE_PAIR first, second, at
	stp \first, \second, [sp, \at]
	.cfi_rel_offset \first, \at
	.cfi_rel_offset \second, \at + WORD_BYTES
.endm

/* An unwinder may load any callee-saved register from the borrowed frame. These are the true ones. */
BEGIN arch_call_from
	sub sp, sp, KEPT_BYTES
	.cfi_def_cfa_offset KEPT_BYTES
	SAVE_PAIR x29, x30, 0
	SAVE_PAIR x19, x20, 16
	SAVE_PAIR x21, x22, 32
	SAVE_PAIR x23, x24, 48
	SAVE_PAIR x25, x26, 64
	SAVE_PAIR x27, x28, 80
	SAVE_PAIR d8, d9, 96
	SAVE_PAIR d10, d11, 112
	SAVE_PAIR d12, d13, 128
	SAVE_PAIR d14, d15, 144
	mov x29, sp
	bl call_in_borrowed_frame
	ldp x29, x30, [sp], KEPT_BYTES
	.cfi_def_cfa_offset 0
	.irp register, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, \
		d8, d9, d10, d11, d12, d13, d14, d15
	.cfi_restore \register
	.endr
	ret
END arch_call_from

/* The callee returns to an epilogue in the other object, which pops this frame and returns for us. */
BEGIN call_in_borrowed_frame
	tbz x4, RETURN_IS_SIGNED_BIT, 1f
	paciasp
1:	.cfi_undefined x30
	and x4, x4, ~(1 << RETURN_IS_SIGNED_BIT)
	ldr w5, [x4]
	ubfx x5, x5, LDP_WORDS_LOW_BIT, LDP_WORDS_BITS
	sub sp, sp, x5, lsl WORD_BYTES_LOG2
	stp x29, x30, [sp]
	mov x29, sp
	mov x30, x4
	mov x16, x3
	br x16
END call_in_borrowed_frame
