/*
 * Unwind rules for code that stands between a caller and its callee without a frame.
 *
 * None of this assembly claims BTI, so the library's pages are never guarded. They cannot be:
 * longjmp and setcontext come back to the middle of a site's stub by an indirect branch.
 */
#include "arch/assembly.inc"

#define DWARF_X30 30
#define DWARF_SP 31

/* Rounds down to the stub, and drops the signature that a callee may have saved in the top bits. */
#define STUB_ADDRESS_MASK -ARCH_SITE_STUB_BYTES & 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0

/* Each of these takes the stack on its left to the one on its right. */
/* -> stub: 12 bytes */
#define FIND_STUB DW_OP_breg(DWARF_X30), 0, DW_OP_const8u, STUB_ADDRESS_MASK, DW_OP_and
/* stub -> number, first stub: 10 bytes */
#define FIND_NUMBER DW_OP_dup, DW_OP_plus_uconst, SITE_STUB_NUMBER, DW_OP_deref_size, 4, \
	DW_OP_swap, DW_OP_over, DW_OP_lit(SITE_STUB_BYTES_LOG2), DW_OP_shl, DW_OP_minus
/* first stub -> sites, by the distance in the word before it: 6 bytes */
#define FIND_SITES DW_OP_dup, DW_OP_lit(4), DW_OP_minus, DW_OP_deref_size, 4, DW_OP_plus
/* number, sites -> where that site keeps its return address: 6 bytes */
#define FIND_RETURN DW_OP_swap, DW_OP_lit(SITE_BYTES_LOG2), DW_OP_shl, DW_OP_plus, \
	DW_OP_plus_uconst, SITE_RETURN_ADDRESS

/* x30 points into a site's stub, and the caller's return address is in that site's record. */
.macro CFI_RETURN_IN_SITE
	.cfi_def_cfa sp, CFA_SKEW
	.cfi_escape DW_CFA_val_expression, DWARF_SP, 2, DW_OP_lit(CFA_SKEW), DW_OP_minus
	.cfi_escape DW_CFA_expression, DWARF_X30, 12 + 10 + 6 + 6, \
		FIND_STUB, FIND_NUMBER, FIND_SITES, FIND_RETURN
.endm
