/* The entry probes. A wrapper's stub has pushed its index below the caller's return address. */
#include "arch/x86_64/stubs.h"
#include "arch/x86_64/unwind.inc"
#include "arch/layout.h"
#include "arch/x86_64/ring.inc"
#include "shared/format/countdown.h"
#include <tscprof.h>

#define WRAPPER_INDEX (%rsp)
#define RETURN_ADDRESS 8(%rsp)

#define STAMP_FENCED 0
#define STAMP_UNFENCED 1

/* Drops the index and jumps to the address in the spare slot, as if the caller had. */
.macro JUMP_DIRECTLY
	.cfi_remember_state
	add $8, %rsp
	.cfi_def_cfa_offset 8
	jmp *SPARE_SLOT - 8(%rsp)
	.cfi_restore_state
.endm

/* Also drops the return address, for the site's stub to put its own there. */
.macro JUMP_TO_STUB
	.cfi_remember_state
	add $16, %rsp
	CFI_POPPED_RETURN
	jmp *SPARE_SLOT - 16(%rsp)
	.cfi_restore_state
.endm

/* Records the entry at site r10 in recorder rcx, and goes on. A tail call needs no stub. */
.macro RECORD stamp, tail=0
	mov SITE_TAG(%r10), %eax
	MAKE_TAG RETURN_ADDRESS
	CLAIM_SLOT enter_slowly
.if \tail
	mov SITE_TARGET(%r10), %rax
.else
	FIND_ENTRY_PLACE RETURN_ADDRESS, %rdx
	mov %r11, RECORDER_ENTRIES(%rcx, %rdx)
	mov SITE_TAG(%r10), %edx
 .if \stamp == STAMP_FENCED
	lea arch_site_stubs(%rip), %rax
 .else
	lea arch_site_stubs + SITE_STUB_FENCE_BYTES(%rip), %rax
 .endif
	lea (%rax, %rdx, STUB_BYTES_PER_TAG), %rax
.endif
	mov %rax, SPARE_SLOT(%rsp)
	/* Here these loads overlap the look-up; behind the stamp they would add to every call. */
	RESTORE_LOOK_UP_REGISTERS
.if \stamp == STAMP_FENCED
	TSCPROF_FENCE_
.endif
	TSCPROF_READ_
.if \stamp == STAMP_FENCED && \tail
	TSCPROF_FENCE_
.endif
	JOIN_COUNTER_HALVES
	mov %rax, EVENT_TICKS(%r11)
	RESTORE_STAMP_REGISTERS
.if \tail
	JUMP_DIRECTLY
.else
	JUMP_TO_STUB
.endif
.endm

.macro ENTER name, stamp
	.balign 64
BEGIN \name
	.cfi_def_cfa_offset 16
	SAVE_COUNTER_REGISTERS
	SAVE_OTHER_REGISTERS
	mov WRAPPER_INDEX, %ecx
	mov paused_flag(%rip), %rax
	cmpl $0, (%rax)
	jne enter_paused_or_wary
	LOAD_RECORDER %r10
	test %r10, %r10
	jz enter_slowly
	mov RECORDER_COUNTDOWN_SHIFT(%r10), %r10
	test %r10, %r10
	jnz .Lskipping\@
.Llook_up\@:
	/* The look-up of site_index_find(). */
	mov RETURN_ADDRESS, %rdx
	imul $SITE_HASH_MULTIPLIER, %ecx, %eax
	add %edx, %eax
	imul $SITE_HASH_MULTIPLIER, %eax, %eax
	shr $SITE_HASH_SHIFT, %eax
	mov site_index(%rip), %r11
.Lprobe\@:
	and SITE_INDEX_MASK(%r11), %eax
	mov SITE_INDEX_ENTRIES(%r11, %rax, 8), %r10
	test %r10, %r10
	jz enter_slowly
	cmp %rdx, SITE_RETURN_ADDRESS(%r10)
	jne .Lnext\@
	cmp %ecx, SITE_WRAPPER(%r10)
	jne .Lnext\@
	LOAD_RECORDER
	cmpb $ROUTE_STUB, SITE_ROUTE(%r10)
	jne .Lwithout_stub\@
	RECORD \stamp
.Lnext\@:
	inc %eax
	jmp .Lprobe\@
.Lwithout_stub\@:
	cmpb $ROUTE_UNRECORDED, SITE_ROUTE(%r10)
	je enter_unrecorded
	RECORD \stamp, tail=1
	/* This thread skips calls. Only a countdown below zero lets one be timed without C. */
.Lskipping\@:
	imul $WRAPPER_BYTES, %ecx, %edx
	lea wrappers(%rip), %rax
	add WRAPPER_COUNTDOWN(%rax, %rdx), %r10
	cmpw $0, (%r10)
	jge skip_on_trial
	addq $COUNTDOWN_ALLOW_ONE, (%r10)
	jmp .Llook_up\@

	.globl \name\()_resume
	.hidden \name\()_resume
\name\()_resume:
	SAVE_COUNTER_REGISTERS
	SAVE_OTHER_REGISTERS
	mov WRAPPER_INDEX, %ecx
	jmp .Llook_up\@
END \name
.endm

	ENTER arch_enter_fenced, STAMP_FENCED
	ENTER arch_enter_unfenced, STAMP_UNFENCED

/* A countdown that watches no stack sends the calls that it skips this longer way: see pacing.c. */
BEGIN skip_on_trial
	.cfi_def_cfa_offset 16
	je enter_slowly
	cmpl $0, COUNTDOWN_WATCHED_STACK(%r10)
	jne enter_slowly
	decq (%r10)
	jmp enter_unrecorded
END skip_on_trial

/* The flags are from the test of paused_flag. */
BEGIN enter_paused_or_wary
	.cfi_def_cfa_offset 16
	jl enter_slowly
	jmp enter_unrecorded
END enter_paused_or_wary

BEGIN enter_unrecorded
	.cfi_def_cfa_offset 16
	imul $WRAPPER_BYTES, WRAPPER_INDEX, %ecx
	lea wrappers(%rip), %rax
	mov WRAPPER_TARGET(%rax, %rcx), %rax
	mov %rax, SPARE_SLOT(%rsp)
	RESTORE_REGISTERS
	JUMP_DIRECTLY
END enter_unrecorded

/* A new site, a new or foreign thread, a full segment, or a signal handler that took our slot. */
BEGIN enter_slowly
	.cfi_def_cfa_offset 16
	RESTORE_REGISTERS
	jmp arch_enter_general
END enter_slowly
