/* void call_with_registers(void): passes `registers` to increment_all, and stores them back. */
	.macro move_registers direction
	.set offset, 0
	.irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r12, r13, r14, r15
	.ifc \direction, in
	mov registers + offset(%rip), %\register
	.else
	mov %\register, registers + offset(%rip)
	.endif
	.set offset, offset + 8
	.endr
	.endm

	.text
	.globl call_with_registers
	.type call_with_registers, @function
call_with_registers:
	.irp register, rbx, rbp, r12, r13, r14, r15, rax
	push %\register
	.endr
	move_registers in
	call increment_all@PLT
	move_registers out
	.irp register, rax, r15, r14, r13, r12, rbp, rbx
	pop %\register
	.endr
	ret
	.size call_with_registers, . - call_with_registers

	.section .note.GNU-stack, "", @progbits
