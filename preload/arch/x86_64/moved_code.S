/*
 * Room for moved instructions, which becomes writable and then executable a page at a time. To an
 * unwinder, each seems to have been called from where it used to be, so the function's own rules
 * and catch tables apply to it.
 */
#include "arch/x86_64/unwind.inc"
#include "arch/moved_code.h"


#define PAGE_BYTES 4096

/* Four bytes that push the mark of the instruction at rip. */
#define MARK DW_OP_breg(DWARF_RIP), MOVED_CODE_BYTES, DW_OP_deref_size, 1

	.section .tables.moved, "a", @nobits
	.balign PAGE_BYTES
BEGIN arch_moved_code
	.cfi_escape DW_CFA_def_cfa_expression, 11, DW_OP_breg(DWARF_RSP), CFA_SKEW, MARK, \
		DW_OP_lit(MARK_PUSHED_BIT), DW_OP_shr, DW_OP_lit(3), DW_OP_shl, DW_OP_plus
	CFI_SKEWED_RSP
	/* One is added, because an unwinder looks up the byte before a return address. */
	.cfi_escape DW_CFA_val_expression, DWARF_RIP, 19, RIP_ROUNDED_DOWN(MOVED_CELL_BYTES), \
		DW_OP_plus_uconst, MOVED_ORIGIN, DW_OP_deref, MARK, DW_OP_const1u, \
		MARK_OFFSET_MASK, DW_OP_and, DW_OP_plus, DW_OP_plus_uconst, 1
	.skip MOVED_CELLS * MOVED_CELL_BYTES
END arch_moved_code
