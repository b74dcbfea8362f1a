#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include <linux/futex.h>
#include <signal.h>
#include <string.h>

#define SIGNAL_BIT(number) (1ULL << ((number)-1))

enum lock_state {
	FREE,
	HELD,
	CONTENDED,
};

static __thread unsigned depth;
static __thread uint64_t program_mask;
static uint32_t *locks;

void critical_enter(void)
{
	/* The kernel kills a program that raises one of these while it is blocked. */
	static const uint64_t blocked = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) |
					  SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS));
	uint64_t mask = 0;

	if (depth) {
		depth++;
		return;
	}
	sys(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &mask, sizeof(mask));
	depth = 1;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	program_mask = mask;
}

void critical_leave(void)
{
	uint64_t mask = program_mask;

	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (!--depth)
		sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

bool critical_is_active(void)
{
	return depth;
}

bool locks_init(void)
{
	locks = memory_map_unforked(LOCK_COUNT * sizeof(*locks));
	return locks;
}

void locks_reset(void)
{
	memset(locks, 0, LOCK_COUNT * sizeof(*locks));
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
		sys(SYS_futex, &locks[lock], FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void lock_release(enum lock lock)
{
	if (__atomic_exchange_n(&locks[lock], FREE, __ATOMIC_RELEASE) == CONTENDED)
		sys(SYS_futex, &locks[lock], FUTEX_WAKE_PRIVATE, 1);
}
