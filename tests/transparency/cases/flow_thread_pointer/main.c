#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	CALLS = 10000,
	BLOCK_BYTES = 64 << 10
};

extern long step_calls;
long step(long n);

#ifdef __x86_64__
#include <asm/prctl.h>

#include "../../common/older_systems.h"

int arch_prctl(int option, void *address);

static void set_inline(void *pointer)
{
	long number = SYS_arch_prctl;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(ARCH_SET_FS), "S"(pointer)
			 : "rcx", "r11", "memory");
}

static void set_by_name(void *pointer)
{
	arch_prctl(ARCH_SET_FS, pointer);
}

static void set_by_number(void *pointer)
{
	syscall(SYS_arch_prctl, ARCH_SET_FS, pointer);
}
#else
static void set_inline(void *pointer)
{
	__asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

#define set_by_name set_inline
#define set_by_number set_inline
#endif

static void work(void)
{
	for (long i = 0; i < CALLS; i++)
		assert(step(i) == i + 1);
}

static void *volatile own;

static void work_with(void (*set)(void *), void *pointer)
{
	set(pointer);
	work();
	set(own);
	work();
}

int main(void)
{
	static _Alignas(64) char zeroed[BLOCK_BYTES], filled[BLOCK_BYTES];

	own = __builtin_thread_pointer();
	memset(filled, 0xa5, sizeof filled);
	work();
	work_with(set_inline, zeroed + BLOCK_BYTES / 2);
	work_with(set_by_number, filled + BLOCK_BYTES / 2);
	work_with(set_by_name, NULL);
	work_with(set_by_number, (void *)4096);
	for (int i = 0; i < BLOCK_BYTES; i++)
		assert(zeroed[i] == 0 && filled[i] == (char)0xa5);
	printf("calls step %ld\nok\n", step_calls);
}
