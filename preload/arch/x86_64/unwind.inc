/* Unwind rules for code that stands between a caller and its callee without a frame. */

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const2s 0x0b
#define DW_OP_dup 0x12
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
#define DWARF_RSP 7
#define DWARF_RIP 16

/* Eleven bytes that push 8 if rip is at least this far into a 16-byte stub, plus rsp + `base`. */
#define STUB_CFA(base, pushed_from) \
	DW_CFA_def_cfa_expression, 11, DW_OP_breg(DWARF_RSP), base, \
	DW_OP_breg(DWARF_RIP), 0, DW_OP_lit(15), DW_OP_and, DW_OP_lit(pushed_from), DW_OP_ge, \
	DW_OP_lit(3), DW_OP_shl, DW_OP_plus

/* Six bytes that push rip, rounded down to a power of two. */
#define RIP_ROUNDED_DOWN(bytes) \
	DW_OP_breg(DWARF_RIP), 0, DW_OP_const2s, -(bytes) & 0xff, (-(bytes) >> 8) & 0xff, DW_OP_and

/*
 * libgcc tells frames apart by their CFA, and a stub's would equal its callee's. So it claims one
 * that is higher by less than any real frame, and gives the caller's rsp a rule of its own.
 */
#define CFA_SKEW 4

.macro CFI_SKEWED_RSP
	.cfi_escape DW_CFA_val_expression, DWARF_RSP, 2, DW_OP_lit(CFA_SKEW), DW_OP_minus
.endm

/* The caller's return address has been popped, but still lies just below rsp. */
.macro CFI_POPPED_RETURN
	.cfi_def_cfa %rsp, CFA_SKEW
	CFI_SKEWED_RSP
	.cfi_escape DW_CFA_expression, DWARF_RIP, 2, DW_OP_lit(8 + CFA_SKEW), DW_OP_minus
.endm

.macro BEGIN name
	.globl \name
	.hidden \name
	.type \name, @function
\name:
	.cfi_startproc
.endm

.macro END name
	.cfi_endproc
	.size \name, . - \name
.endm

	.section .note.GNU-stack, "", @progbits
	.text
