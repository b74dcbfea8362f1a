/* Returns 0 if a local function that touches nothing has kept every scratch register. */
#include "../../common/functions.inc"

FUNCTION untouching
	cmpb $0, byte(%rip)
	ret
END untouching

FUNCTION count_changes
	.set value, 1
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov $value, %\register
	.set value, value + 1
	.endr
	movq %r11, %xmm15
	call untouching /* with the stack misaligned */
	.set value, 1
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	xor $value, %\register
	or %\register, %rax
	.set value, value + 1
	.endr
	movq %xmm15, %rdx
	xor $value - 1, %rdx
	or %rdx, %rax
	ret
END count_changes

	.data
byte:	.byte 0
