/* Each function takes a number and returns it plus one, in a way that a patch could break. */
#include "../../common/functions.inc"

FUNCTION hazard_shared_body
	mov %rdi, %rax
.Lshared:
	inc %rax
	ret
END hazard_shared_body

FUNCTION near_entrant
	mov %rdi, %rax
	jmp .Lshared
END near_entrant

FUNCTION hazard_far_entry
	push %rdi
.Lfar:	pop %rax
	inc %rax
	ret
END hazard_far_entry

FUNCTION hazard_long_loop
	bts $32, %rdi
	.fill 64, 1, 0x90
	jnc hazard_long_loop
	lea 1(%edi), %eax
	ret
END hazard_long_loop

FUNCTION hazard_cold_loop
	bts $32, %rdi
	jnc hazard_cold_loop.cold
	lea 1(%edi), %eax
	ret
END hazard_cold_loop

FUNCTION hazard_table
	cld
.Lagain:
	bts $32, %rdi
	setc %al
	movzbl %al, %eax
	lea .Ltable(%rip), %rdx
	movslq (%rdx, %rax, 4), %rax
	add %rdx, %rax
	jmp *%rax
.Ldone:	lea 1(%edi), %eax
	ret
END hazard_table

FUNCTION flag_giver
	mov %rdi, %rax
	stc
	jmp hazard_takes_flags
END flag_giver

FUNCTION hazard_takes_flags
	adc $0, %rax
	nop
	ret
END hazard_takes_flags

FUNCTION flag_taker
	call hazard_returns_flags
	adc $0, %rax
	ret
END flag_taker

FUNCTION hazard_returns_flags
	mov %rdi, %rax
	stc
	ret
END hazard_returns_flags

FUNCTION red_zone_giver
	mov %rdi, -8(%rsp)
	jmp hazard_red_zone
END red_zone_giver

FUNCTION hazard_red_zone
	mov -8(%rsp), %rax
	inc %rax
	ret
END hazard_red_zone

FUNCTION faller
	push %rdi
	GROW 8
END faller

FUNCTION hazard_fallen_into
	pop %rax
	inc %rax
	ret
END hazard_fallen_into

/* The word after the call is an argument. */
FUNCTION inline_data_giver
	call hazard_inline_data
	nopl 1(%rax)
	ret
END inline_data_giver

FUNCTION hazard_inline_data
	test %rdi, %rdi
	jmp 1f
1:	mov (%rsp), %rax
	movzbl 3(%rax), %eax
	add %rdi, %rax
	ret
END hazard_inline_data

FUNCTION thunk_user
	lea plain(%rip), %rax
	jmp hazard_thunk
END thunk_user

FUNCTION hazard_thunk
	call 2f
1:	pause
	jmp 1b
2:	mov %rax, (%rsp)
	ret
END hazard_thunk

FUNCTION plain
	lea 1(%rdi), %rax
	ret
END plain

	.fill 512, 1, 0xcc
FUNCTION far_entrant
	push %rdi
	jmp .Lfar
END far_entrant

FUNCTION hazard_cold_loop.cold
	jmp hazard_cold_loop
END hazard_cold_loop.cold

	.section .rodata
.Ltable:
	.long .Lagain - .Ltable, .Ldone - .Ltable
