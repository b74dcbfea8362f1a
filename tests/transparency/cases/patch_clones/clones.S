/* As gcc splits a function: a head, which callers may inline, and the rest. */
#include "../../common/functions.inc"

FUNCTION split.part.0
	lea 1(%rdi), %rax
	ret
END split.part.0

FUNCTION split
	test $1, %dil
	jnz split.part.0
	test $2, %dil
	jz split.cold
	call split.part.0
	ret
END split

FUNCTION split.constprop.0.isra.0
	mov $8, %eax
	ret
END split.constprop.0.isra.0

FUNCTION split.cold
	lea 1(%rdi), %rax
	ret
END split.cold

FUNCTION call_three_ways
	call split
	call split.part.0
	sub $8, %rax
	mov %rax, %rdx
	call split.constprop.0.isra.0
	add %rdx, %rax
	ret
END call_three_ways
