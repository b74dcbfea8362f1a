/* The probes use no vector register, so these still hold what the program put there. */
#include "arch/assembly.inc"

BEGIN arch_float_register
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movq %xmm\number, %rax
	cmp $\number, %edi
	je 1f
	.endr
1:	ret
END arch_float_register
