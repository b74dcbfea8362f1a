/* The probes use no vector register, so these still hold what the program put there. */
#include "arch/assembly.inc"

	.arch_extension fp
BEGIN arch_float_register
	mov w1, w0
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	fmov x0, d\number
	cmp w1, \number
	b.eq 1f
	.endr
1:	ret
END arch_float_register
