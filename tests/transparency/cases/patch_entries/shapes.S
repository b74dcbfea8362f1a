/* Each function takes a number, returns it plus one, and begins in a way that is hard to move. */
#include "../../common/functions.inc"

FUNCTION increment
	lea 1(%rdi), %rax
	ret
END increment

FUNCTION shape_load
	mov one(%rip), %rax
	add %rdi, %rax
	ret
END shape_load

FUNCTION shape_add_to_argument
	add one(%rip), %rdi
	mov %rdi, %rax
	ret
END shape_add_to_argument

/* An immediate follows the displacement, and the flags must survive the way back. */
FUNCTION shape_compare
	cmpq $1, one(%rip)
	sete %al
	movzbl %al, %eax
	add %rdi, %rax
	ret
END shape_compare

FUNCTION shape_lea
	lea one(%rip), %r9
	mov (%r9), %rax
	add %rdi, %rax
	ret
END shape_lea

FUNCTION shape_vector
	movq one(%rip), %xmm1
	movq %xmm1, %rax
	add %rdi, %rax
	ret
END shape_vector

FUNCTION shape_red_zone
	mov %edi, -128(%rsp)
	mov one(%rip), %eax
	add -128(%rsp), %eax
	ret
END shape_red_zone

FUNCTION shape_conditional
	test $1, %dil
	jz 1f
	lea 1(%rdi), %rax
	ret
1:	mov %rdi, %rax
	or $1, %rax
	ret
END shape_conditional

FUNCTION shape_conditional_tail
	test %edi, %edi
	{disp32} jnz increment
	mov $1, %eax
	ret
END shape_conditional_tail

FUNCTION shape_short_tail
	jmp 1f
	.balign 16
1:	jmp increment
END shape_short_tail

FUNCTION shape_pointer_tail
	jmp *pointer(%rip)
END shape_pointer_tail

FUNCTION shape_call
	push %rax
	GROW 8
	call whence
1:	lea 1b(%rip), %rdx
	sub %rdx, %rax
	lea 1(%rdi, %rax), %rax
	pop %rdx
	GROW -8
	ret
END shape_call

FUNCTION shape_pointer_call
	push %rax
	GROW 8
	call *pointer(%rip)
	pop %rdx
	GROW -8
	ret
END shape_pointer_call

FUNCTION whence
	mov (%rsp), %rax
	ret
END whence

FUNCTION shape_landing
	endbr64
	push %rbx
	GROW 8
	.cfi_offset %rbx, -16
	mov %rdi, %rbx
	lea 1(%rbx), %rax
	pop %rbx
	GROW -8
	.cfi_restore %rbx
	ret
END shape_landing

/* Goes round until the count in the upper half reaches three. */
FUNCTION shape_loop
	rol $32, %rdi
	inc %rdi
	ror $32, %rdi
	mov %rdi, %rax
	shr $32, %rax
	cmp $3, %eax
	jb shape_loop
	lea 1(%edi), %eax
	ret
END shape_loop

FUNCTION shape_second_loop
	xor %eax, %eax
1:	inc %rax
	.fill 64, 1, 0x90
	cmp $3, %eax
	jb 1b
	lea -2(%rdi, %rax), %rax
	ret
END shape_second_loop

FUNCTION shape_tiny
	lea 1(%rdi), %eax
	ret
END shape_tiny

FUNCTION shape_packed
	lea 1(%rdi), %eax
	ret
END shape_packed

FUNCTION shape_five_bytes, 1
	lea 1(%rdi), %rax
	ret
END shape_five_bytes

FUNCTION shape_last, 1
	mov %rdi, %rax
	inc %rax
	ret
END shape_last

FUNCTION unused
	ret
END unused

	.data
one:	.quad 1
pointer: .quad increment
