/* Doubles those registers, and returns without x30, which no caller may count on. */
#include "registers.inc"

	.globl double_all
	.type double_all, %function
double_all:
	.irp number, GENERAL
	add x\number, x\number, x\number
	.endr
	.irp number, VECTOR
	add v\number\().2d, v\number\().2d, v\number\().2d
	.endr
	mov x16, x30
	mov x30, 0
	ret x16
	.size double_all, . - double_all
