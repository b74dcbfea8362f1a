/* What every CPU's assembly needs: DWARF's opcodes, and the frame of a function. */

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const1u 0x08
#define DW_OP_const2s 0x0b
#define DW_OP_const8u 0x0e
#define DW_OP_dup 0x12
#define DW_OP_over 0x14
#define DW_OP_swap 0x16
#define DW_OP_and 0x1a
#define DW_OP_minus 0x1c
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_shl 0x24
#define DW_OP_shr 0x25
#define DW_OP_ge 0x2a
#define DW_OP_lit(n) (0x30 + (n))
#define DW_OP_breg(register) (0x70 + (register))
#define DW_OP_deref_size 0x94

/*
 * libgcc tells frames apart by their CFA, and a stub's would equal its callee's. So it claims one
 * that is higher by less than any real frame, and gives the caller's stack pointer its own rule.
 */
#define CFA_SKEW 4

.macro BEGIN name
	.globl \name
	.hidden \name
	.type \name, %function
\name:
	.cfi_startproc
.endm

.macro END name
	.cfi_endproc
	.size \name, . - \name
.endm

	.section .note.GNU-stack, "", %progbits
	.text
