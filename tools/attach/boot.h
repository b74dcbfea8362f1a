/* The code that a borrowed thread runs, and what it reads. boot.S has the steps. */
#ifndef TSCPROF_TOOLS_ATTACH_BOOT_H
#define TSCPROF_TOOLS_ATTACH_BOOT_H

/* It maps a block for its orders, and above that a stack. */
#define BOOT_BLOCK_BYTES (16 << 10)
#define BOOT_STACK_BYTES (256 << 10)

#define BOOT_PATH_BYTES 4096
#define BOOT_COMPLAINT_BYTES 512
#define BOOT_FILE_COUNT 4
#define BOOT_RED_ZONE_BYTES 128

/* Offsets in struct boot_block. */
#define BOOT_SOCKETS 0
#define BOOT_FAILURE 16
#define BOOT_ATTACHMENT 24
#define BOOT_ERRNO_LOCATION 32
#define BOOT_DLERROR_DISTANCE 40
#define BOOT_THREAD_CREATE 48
#define BOOT_THREAD_DETACH 56
#define BOOT_DLOPEN 64
#define BOOT_DLOPEN_MODE 72
#define BOOT_DLSYM 80
#define BOOT_DLERROR 88
#define BOOT_MESSAGE 96
#define BOOT_SYMBOL 168
#define BOOT_COMPLAINT 200
#define BOOT_PATHS (BOOT_COMPLAINT + BOOT_COMPLAINT_BYTES)
#define BOOT_REQUEST (BOOT_PATHS + 2 * BOOT_PATH_BYTES + 16)

/* A failure that is not the errno value of pthread_create. */
#define BOOT_NOT_LOADED (-1)

#ifndef __ASSEMBLER__

#include "shared/format/attachment.h"
#include <stddef.h>
#include <sys/socket.h>

struct boot_block {
	int32_t sockets[2]; /* tscprof's end, and the thread's */
	uint64_t serial;    /* tells the block from whatever is mapped there afterwards */
	int64_t failure;
	uint64_t attachment; /* 0 until the library is loaded */

	/* Functions of libc's, by address. */
	uint64_t errno_location;
	int64_t dlerror_distance; /* from errno to the thread's pending dlerror(); 0 if none is kept
				   */
	uint64_t thread_create;	  /* 0 to do the work in the borrowed thread */
	uint64_t thread_detach;
	uint64_t dlopen;
	uint64_t dlopen_mode;
	uint64_t dlsym;
	uint64_t dlerror; /* may be 0 */

	struct msghdr message;
	struct iovec payload;
	char symbol[32];
	char complaint[BOOT_COMPLAINT_BYTES];
	char paths[2][BOOT_PATH_BYTES]; /* to the library; the second is tried if the first fails */
	/* The kernel puts the descriptors behind this header, and so into the request. */
	char control[sizeof(struct cmsghdr)];
	struct attach_request request;
};

#define BOOT_ASSERT(field, offset) \
	_Static_assert(offsetof(struct boot_block, field) == (offset), #offset)
BOOT_ASSERT(sockets, BOOT_SOCKETS);
BOOT_ASSERT(failure, BOOT_FAILURE);
BOOT_ASSERT(attachment, BOOT_ATTACHMENT);
BOOT_ASSERT(errno_location, BOOT_ERRNO_LOCATION);
BOOT_ASSERT(dlerror_distance, BOOT_DLERROR_DISTANCE);
BOOT_ASSERT(thread_create, BOOT_THREAD_CREATE);
BOOT_ASSERT(thread_detach, BOOT_THREAD_DETACH);
BOOT_ASSERT(dlopen, BOOT_DLOPEN);
BOOT_ASSERT(dlopen_mode, BOOT_DLOPEN_MODE);
BOOT_ASSERT(dlsym, BOOT_DLSYM);
BOOT_ASSERT(dlerror, BOOT_DLERROR);
BOOT_ASSERT(message, BOOT_MESSAGE);
BOOT_ASSERT(symbol, BOOT_SYMBOL);
BOOT_ASSERT(complaint, BOOT_COMPLAINT);
BOOT_ASSERT(paths, BOOT_PATHS);
BOOT_ASSERT(request.files, BOOT_REQUEST);
_Static_assert(sizeof(struct boot_block) <= BOOT_BLOCK_BYTES, "BOOT_BLOCK_BYTES");
_Static_assert(ATTACH_FILE_COUNT == BOOT_FILE_COUNT, "BOOT_FILE_COUNT");

/* What boot_code finds on the thread's stack, below the red zone, and goes back to by itself. */
struct boot_context {
	uint64_t signal_mask;
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi;
	uint64_t flags;
	uint64_t rip;
};

/* The same for boot_transferred, which follows a system call that moves the rest of some data. */
struct boot_transfer {
	uint64_t buffer;
	uint64_t bytes;
	uint64_t rip;
};

/* tscprof's own copy, which it never runs. */
extern const char boot_code[], boot_transferred[], boot_end[];

static inline size_t boot_bytes(void)
{
	return (uintptr_t)boot_end - (uintptr_t)boot_code;
}

static inline uint64_t boot_transferred_in(uint64_t boot)
{
	return boot + ((uintptr_t)boot_transferred - (uintptr_t)boot_code);
}

#endif
#endif
