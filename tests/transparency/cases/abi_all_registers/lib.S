/* Adds one to every general register but r11 and the stack pointer. */
	.text
	.globl increment_all
	.type increment_all, @function
increment_all:
	.irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r12, r13, r14, r15
	inc %\register
	.endr
	ret
	.size increment_all, . - increment_all

	.section .note.GNU-stack, "", @progbits
