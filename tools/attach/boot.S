/*
 * The code that a borrowed thread runs, from the spare bytes behind some object's code. tscprof
 * watches its system calls, and in the end puts the thread back exactly as it was. If tscprof has
 * died, the same steps run unwatched, and the last ones put the thread back.
 */
#include "attach/boot.h"
#include <asm/unistd.h>

#define SIG_SETMASK 2
#define SIGNAL_SET_BYTES 8
#define PROT_READ_WRITE 3
#define MAP_PRIVATE_ANONYMOUS 0x22
#define AF_UNIX 1
#define SOCK_SEQPACKET_CLOEXEC 0x80005
#define MSG_DONTWAIT_CMSG_CLOEXEC 0x40000040
#define MSG_NOSIGNAL 0x4000
#define POLLIN 1

/* More than any CPU's registers take, with those of AMX. */
#define XSAVE_BYTES (16 << 10)
/* How long a failure stays readable. */
#define LINGER_NS 500000000

.macro SYSTEM_CALL number
	mov $\number, %eax
	syscall
.endm

.macro SET_SIGNAL_MASK
	mov $SIG_SETMASK, %edi
	xor %edx, %edx
	mov $SIGNAL_SET_BYTES, %r10d
	SYSTEM_CALL __NR_rt_sigprocmask
.endm

.macro ALL_VECTOR_STATE instruction
	or $-1, %eax
	or $-1, %edx
	\instruction (%rsp)
.endm

	.section .note.GNU-stack, "", %progbits
	.section .rodata
	.globl boot_code, boot_transferred, boot_end

/*
 * rbx is the context, r12 the block, ebp the socket, and r13 the start of what is to be unmapped.
 */
boot_code:
	mov %rsp, %rbx
	lea .Lblocked(%rip), %rsi
	SET_SIGNAL_MASK

	xor %edi, %edi
	mov $BOOT_BLOCK_BYTES + BOOT_STACK_BYTES, %esi
	mov $PROT_READ_WRITE, %edx
	mov $MAP_PRIVATE_ANONYMOUS, %r10d
	or $-1, %r8
	xor %r9d, %r9d
	SYSTEM_CALL __NR_mmap
	test %rax, %rax
	js .Lgo_back
	mov %rax, %r12
	mov %rax, %r13

	mov $AF_UNIX, %edi
	mov $SOCK_SEQPACKET_CLOEXEC, %esi
	xor %edx, %edx
	lea BOOT_SOCKETS(%r12), %r10
	SYSTEM_CALL __NR_socketpair
	test %eax, %eax
	jnz .Lunmap

	/* tscprof has filled the block before it sends the files, so they say that all is ready. */
	mov BOOT_SOCKETS + 4(%r12), %ebp
	mov BOOT_SOCKETS(%r12), %edi
	SYSTEM_CALL __NR_close
	mov %ebp, %edi
	lea BOOT_MESSAGE(%r12), %rsi
	mov $MSG_DONTWAIT_CMSG_CLOEXEC, %edx
	SYSTEM_CALL __NR_recvmsg
	test %eax, %eax
	jle .Lclose

	lea BOOT_BLOCK_BYTES + BOOT_STACK_BYTES - XSAVE_BYTES(%r12), %rsp
	ALL_VECTOR_STATE xsave64
	/* r14 leads to errno, and r15 to the pending dlerror() or to a word that does not matter. */
	call *BOOT_ERRNO_LOCATION(%r12)
	mov %rax, %r14
	lea XSAVE_BYTES - 8(%rsp), %r15
	mov BOOT_DLERROR_DISTANCE(%r12), %rcx
	jrcxz 1f
	lea (%rax, %rcx), %r15
1:	mov (%r14), %eax
	push %rax
	push (%r15)
	andq $0, (%r15)

	cmpq $0, BOOT_THREAD_CREATE(%r12)
	je .Lin_place
	lea BOOT_COMPLAINT(%r12), %rdi
	xor %esi, %esi
	lea .Lthread(%rip), %rdx
	mov %r12, %rcx
	call *BOOT_THREAD_CREATE(%r12)
	test %eax, %eax
	jnz .Lno_thread
	/* The block is the new thread's now. */
	add $BOOT_BLOCK_BYTES, %r13
	jmp .Lrestore
.Lno_thread:
	mov %eax, BOOT_FAILURE(%r12)
	jmp 1f
.Lin_place:
	call .Lwork
1:	call .Lclose_files
.Lrestore:
	pop (%r15)
	pop %rax
	mov %eax, (%r14)
	ALL_VECTOR_STATE xrstor64

	/* Wakes tscprof, and gives it a second to take over. */
	mov %ebp, %edi
	mov %rsp, %rsi
	mov $1, %edx
	mov $MSG_NOSIGNAL, %r10d
	xor %r8d, %r8d
	xor %r9d, %r9d
	SYSTEM_CALL __NR_sendto
	push $0
	push $1
	mov %rsp, %rdx
	push %rbp
	movb $POLLIN, 4(%rsp)
	mov %rsp, %rdi
	mov $1, %esi
	xor %r10d, %r10d
	SYSTEM_CALL __NR_ppoll
	mov %rbx, %rsp
.Lclose:
	mov %ebp, %edi
	SYSTEM_CALL __NR_close
.Lunmap:
	mov %r13, %rdi
	lea BOOT_BLOCK_BYTES + BOOT_STACK_BYTES(%r12), %rsi
	sub %rdi, %rsi
	SYSTEM_CALL __NR_munmap
.Lgo_back:
	mov %rsp, %rsi
	SET_SIGNAL_MASK
	.irp register, rax, r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi
	pop %\register
	.endr
	popfq
	ret $BOOT_RED_ZONE_BYTES

/* A thread of our own, which holds no lock and may therefore wait for any. */
.Lthread:
	endbr64
	push %r12
	mov %rdi, %r12
	mov %fs:0, %rdi
	call *BOOT_THREAD_DETACH(%r12)
	call .Lwork
	call .Lclose_files
	cmpl $0, BOOT_FAILURE(%r12)
	je 1f
	push $LINGER_NS
	push $0
	mov %rsp, %rdx
	xor %edi, %edi
	xor %esi, %esi
	xor %r10d, %r10d
	SYSTEM_CALL __NR_ppoll
	add $16, %rsp
1:	mov %r12, %rdi
	mov $BOOT_BLOCK_BYTES, %esi
	SYSTEM_CALL __NR_munmap
	pop %r12
	ret

/* Loads the library if need be, and has it serve the request. */
.Lwork:
	push %rbx
	mov BOOT_ATTACHMENT(%r12), %rax
	test %rax, %rax
	jnz .Lserve
	.irp path, 0, BOOT_PATH_BYTES
	lea BOOT_PATHS + \path(%r12), %rdi
	mov BOOT_DLOPEN_MODE(%r12), %esi
	call *BOOT_DLOPEN(%r12)
	test %rax, %rax
	jnz .Lloaded
	.endr
	jmp .Lcomplain
.Lloaded:
	mov %rax, %rdi
	lea BOOT_SYMBOL(%r12), %rsi
	call *BOOT_DLSYM(%r12)
	test %rax, %rax
	jz .Lcomplain
	mov %rax, BOOT_ATTACHMENT(%r12)
.Lserve:
	lea BOOT_REQUEST(%r12), %rdi
	pop %rbx
	jmp *(%rax)
.Lcomplain:
	lea BOOT_COMPLAINT(%r12), %rbx
	movb $0, (%rbx)
	mov BOOT_DLERROR(%r12), %rcx
	jrcxz 2f
	call *%rcx
	mov %rax, %rsi
	mov %rbx, %rdi
	mov $BOOT_COMPLAINT_BYTES, %ecx
	test %rax, %rax
1:	jz 2f
	lodsb
	stosb
	test %al, %al
	loop 1b
2:	movq $BOOT_NOT_LOADED, BOOT_FAILURE(%r12)
	pop %rbx
	ret

.Lclose_files:
	mov $BOOT_FILE_COUNT, %edx
1:	mov BOOT_REQUEST - 4(%r12, %rdx, 4), %edi
	test %edi, %edi
	js 2f
	SYSTEM_CALL __NR_close
2:	dec %edx
	jnz 1b
	ret

/*
 * A stop has cut a transfer short. The thread comes here to move the rest, with rsi advanced, and
 * then returns the whole count.
 */
	syscall
boot_transferred:
	test %rax, %rax
	jns 1f
	xor %eax, %eax
1:	add %rsi, %rax
	pop %rsi
	sub %rsi, %rax
	pop %rdx
	push %r11
	popfq
	ret $BOOT_RED_ZONE_BYTES

/* All but glibc's signal for setuid(), whose sender holds a lock that pthread_create needs. */
.Lblocked:
	.quad ~(1 << 32)
boot_end:
