/* Unwind rules for code that stands between a caller and its callee without a frame. */

#include "arch/assembly.inc"

#define DWARF_RSP 7
#define DWARF_RIP 16

/* Eleven bytes that push 8 if rip is at least this far into its stub, plus rsp + `base`. */
#define STUB_CFA(stub_bytes, base, pushed_from) \
	DW_CFA_def_cfa_expression, 11, DW_OP_breg(DWARF_RSP), base, \
	DW_OP_breg(DWARF_RIP), 0, DW_OP_lit(stub_bytes - 1), DW_OP_and, \
	DW_OP_lit(pushed_from), DW_OP_ge, DW_OP_lit(3), DW_OP_shl, DW_OP_plus

/* Six bytes that push rip, rounded down to a power of two. */
#define RIP_ROUNDED_DOWN(bytes) \
	DW_OP_breg(DWARF_RIP), 0, DW_OP_const2s, -(bytes) & 0xff, (-(bytes) >> 8) & 0xff, DW_OP_and

.macro CFI_SKEWED_RSP
	.cfi_escape DW_CFA_val_expression, DWARF_RSP, 2, DW_OP_lit(CFA_SKEW), DW_OP_minus
.endm

/* The caller's return address has been popped, but still lies just below rsp. */
.macro CFI_POPPED_RETURN
	.cfi_def_cfa %rsp, CFA_SKEW
	CFI_SKEWED_RSP
	.cfi_escape DW_CFA_expression, DWARF_RIP, 2, DW_OP_lit(8 + CFA_SKEW), DW_OP_minus
.endm
