#include "base/critical.h"
#include "base/memory.h"
#include "base/own_stack.h"
#include "base/sandbox.h"
#include "base/sys.h"
#include <linux/futex.h>
#include <signal.h>
#include <string.h>

#define SIGNAL_BIT(number) (1ULL << ((number)-1))

/* A waiter looks again after this long, since a seccomp filter may forbid waking it. */
#define LOCK_WAIT_NS (50 * NS_PER_MS)
#define DRAIN_WAITS 500
/* No signal mask holds SIGKILL. */
#define MASK_UNCHANGED UINT64_MAX

/* What a section needs of the program's stack to get to our own, and back. */
#define THRESHOLD_BYTES 512

enum lock_state {
	FREE,
	HELD,
	CONTENDED,
};

static __thread unsigned depth;
static __thread uint64_t program_mask;
static uint32_t open_sections;
static uint32_t *locks;
static bool expects_children;

void critical_expect_children(void)
{
	expects_children = true;
}

/*
 * The kernel drops an ignored SIGCHLD unless the parent thread blocks it. If it does, some other
 * thread is woken for nothing, and its epoll_wait fails.
 */
static uint64_t signals_without_effect(void)
{
	struct {
		uintptr_t handler;
		uint64_t rest[3];
	} action = { .handler = UINTPTR_MAX };

	if (expects_children && !sandbox_filter_count())
		sys(SYS_rt_sigaction, SIGCHLD, NULL, &action, sizeof(uint64_t));
	return action.handler == (uintptr_t)SIG_DFL ? SIGNAL_BIT(SIGCHLD) : 0;
}

/* Returns the mask to restore. */
static uint64_t block_signals(void)
{
	/* The kernel kills a program that raises one of these while it is blocked. */
	const uint64_t blocked = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGTRAP) |
				   SIGNAL_BIT(SIGSYS) | signals_without_effect());
	uint64_t mask = MASK_UNCHANGED;
	const long restoring[SANDBOX_ARGUMENTS] = { SIG_SETMASK, (long)&mask, 0, sizeof(mask) };

	if (sandbox_allows(SYS_rt_sigprocmask, restoring))
		sys(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &mask, sizeof(mask));
	return mask;
}

/* If the stack is to overflow, it does so here, where the program's handler may safely jump out. */
static __attribute__((noinline)) void touch_stack(void)
{
	char room[THRESHOLD_BYTES];

	*(volatile char *)room = 0;
}

void critical_enter(void)
{
	if (depth) {
		depth++;
		return;
	}

	touch_stack();

	uint64_t mask = block_signals();

	depth = 1;
	/* Pairs with critical_drain(). */
	__atomic_add_fetch(&open_sections, 1, __ATOMIC_SEQ_CST);
	program_mask = mask;
}

void critical_leave(void)
{
	uint64_t mask = program_mask;

	if (depth > 1) {
		depth--;
		return;
	}
	__atomic_sub_fetch(&open_sections, 1, __ATOMIC_SEQ_CST);
	depth = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	/* A filter that was announced during this section is not in force before its end. */
	if (mask != MASK_UNCHANGED)
		arch_system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof(mask), 0,
				 0);
}

void critical_run(void (*work)(void *context), void *context)
{
	critical_enter();
	/* Where a filter keeps us from holding signals back, their handlers need the program's
	 * stack. */
	if (program_mask == MASK_UNCHANGED)
		work(context);
	else
		own_stack_run(work, context);
	critical_leave();
}

void critical_drain(void)
{
	int waits = 0;

	/*
	 * The second round is for threads that were just entering or leaving, and are not counted.
	 */
	for (int round = 0; round < 2; round++) {
		while (__atomic_load_n(&open_sections, __ATOMIC_SEQ_CST) > 1 &&
		       waits++ < DRAIN_WAITS)
			sys_sleep_ns(NS_PER_MS);
		sys(SYS_sched_yield);
	}
}

void critical_enter_for_good(void)
{
	depth = 1;
}

void critical_come_back(void)
{
	depth = 0;
}

bool critical_is_active(void)
{
	return depth;
}

bool locks_init(void)
{
	locks = memory_keep_unforked(LOCK_COUNT * sizeof(*locks));
	return locks;
}

void locks_reset(void)
{
	memset(locks, 0, LOCK_COUNT * sizeof(*locks));
	open_sections = 1;
}

bool lock_try(enum lock lock)
{
	uint32_t expected = FREE;

	return __atomic_compare_exchange_n(&locks[lock], &expected, HELD, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

void lock_take(enum lock lock)
{
	if (lock_try(lock))
		return;
	while (__atomic_exchange_n(&locks[lock], CONTENDED, __ATOMIC_ACQUIRE) != FREE)
		sys(SYS_futex, &locks[lock], FUTEX_WAIT_PRIVATE, CONTENDED,
		    &(struct timespec){ .tv_nsec = LOCK_WAIT_NS });
}

void lock_release(enum lock lock)
{
	if (__atomic_exchange_n(&locks[lock], FREE, __ATOMIC_RELEASE) == CONTENDED)
		sys(SYS_futex, &locks[lock], FUTEX_WAKE_PRIVATE, 1);
}

bool lock_is_taken(enum lock lock)
{
	return __atomic_load_n(&locks[lock], __ATOMIC_RELAXED) != FREE;
}
