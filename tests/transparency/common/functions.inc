/* For functions that are written as a compiler would: sized, and with unwind information. */
.macro FUNCTION name, alignment=16
	.balign \alignment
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

.macro GROW bytes
	.cfi_adjust_cfa_offset \bytes
.endm

	.section .note.GNU-stack, "", @progbits
	.text
