/* The two calls to and from the loader that C cannot make. */
#include "arch/aarch64/stubs.h"
#include "arch/assembly.inc"

#define PLT_PUSHED_BYTES 16
#define SAVED_BYTES 208
#define WORD_BYTES 8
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

/* The callee returns to an epilogue in the other object, which pops our frame and returns for us. */
BEGIN arch_call_from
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
END arch_call_from
