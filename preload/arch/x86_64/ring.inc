/*
 * Steps that the entry and exit probes share. Every register but the flags is preserved: a caller
 * may know which ones its callee leaves alone. They are saved in the red zone, which is free
 * because a call is being made, and which signal handlers skip.
 */

#define SAVED_RAX -8(%rsp)
#define SAVED_RDX -16(%rsp)
#define SAVED_RCX -24(%rsp)
#define SAVED_R10 -32(%rsp)
#define SAVED_R11 -40(%rsp)
#define SPARE_SLOT (-48)

/* A site's record and stub lie at a multiple of its tag bits, which is quicker than its index. */
#define SITE_BYTES_PER_TAG (SITE_BYTES >> EVENT_KIND_BITS)
#define STUB_BYTES_PER_TAG (ARCH_SITE_STUB_BYTES >> EVENT_KIND_BITS)

.macro SAVE_COUNTER_REGISTERS
	mov %rax, SAVED_RAX
	mov %rdx, SAVED_RDX
.endm

.macro SAVE_OTHER_REGISTERS
	mov %rcx, SAVED_RCX
	mov %r10, SAVED_R10
	mov %r11, SAVED_R11
.endm

.macro RESTORE_LOOK_UP_REGISTERS
	mov SAVED_RCX, %rcx
	mov SAVED_R10, %r10
.endm

.macro RESTORE_STAMP_REGISTERS
	mov SAVED_RAX, %rax
	mov SAVED_RDX, %rdx
	mov SAVED_R11, %r11
.endm

.macro RESTORE_REGISTERS
	RESTORE_LOOK_UP_REGISTERS
	RESTORE_STAMP_REGISTERS
.endm

.macro LOAD_RECORDER into=%rcx
	mov current_recorder@gottpoff(%rip), \into
	mov %fs:(\into), \into
.endm

/* rdx = the tag for the low bits in rax and the return address at `stack`. */
.macro MAKE_TAG stack
	lea \stack, %rdx
	shr $EVENT_STACK_DROPPED_BITS, %rdx
	shl $EVENT_STACK_SHIFT, %rdx
	or %rax, %rdx
.endm

/*
 * r11 = the next slot of recorder rcx, now holding the tag in rdx. The cursor is only a hint: the
 * cmpxchg, which no signal can split, is what claims the slot, and it also fails at the end of the
 * segment. Clobbers rax.
 */
.macro CLAIM_SLOT failed
	mov RECORDER_CURSOR(%rcx), %r11
	test %r11, %r11
	jz \failed
	xor %eax, %eax
	cmpxchg %rdx, (%r11)
	jne \failed
	lea EVENT_BYTES(%r11), %rax
	mov %rax, RECORDER_CURSOR(%rcx)
.endm

/*
 * Makes `register` the place, less RECORDER_ENTRIES, where recorder rcx notes the slot of the entry
 * whose return address is at `stack`. It is the look-up of stacks_entry_of().
 */
.macro FIND_ENTRY_PLACE stack, register
	lea \stack, \register
	shr \register
	and RECORDER_ENTRY_MASK(%rcx), \register
	add RECORDER_ENTRY_SHIFT(%rcx), \register
.endm

/* rax = the whole counter, so that one store writes it. */
.macro JOIN_COUNTER_HALVES
	shl $32, %rdx
	or %rdx, %rax
.endm

/* Where the exit probe leaves its ticks for the general one: below all that the latter pushes. */
#define LEAVE_TICKS_SLOT (-96)
