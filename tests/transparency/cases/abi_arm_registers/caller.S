/* void call_with_registers(void): passes `registers` to double_all, and stores them back. */
#include "registers.inc"

	.macro move_registers operation
	adrp x16, registers
	add x16, x16, :lo12:registers
	.irp number, VECTOR
	\operation q\number, [x16], 16
	.endr
	.irp number, GENERAL
	\operation x\number, [x16], 8
	.endr
	.endm

	.macro move_callee_saved operation
	\operation d8, d9, [sp, 16]
	\operation d10, d11, [sp, 32]
	\operation d12, d13, [sp, 48]
	\operation d14, d15, [sp, 64]
	.endm

	.globl call_with_registers
	.type call_with_registers, %function
call_with_registers:
	stp x29, x30, [sp, -80]!
	move_callee_saved stp
	move_registers ldr
	bl double_all
	move_registers str
	move_callee_saved ldp
	ldp x29, x30, [sp], 80
	ret
	.size call_with_registers, . - call_with_registers
