/* Hooks for prctl() and syscall(), through which a program gives up system calls or the counter. */
#include "base/critical.h"
#include "base/memory.h"
#include "base/sandbox.h"
#include "base/sys.h"
#include "base/untrusted.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "record/probe.h"
#include "run/filter_list.h"
#include "run/run.h"
#include "run/space.h"
#include <sys/prctl.h>

static void stop_recording(void)
{
	if (clock_way != CLOCK_WAY_NONE)
		run_count_loss(LOSS_STOPPED, 1);
	probe_stop();
}

static void stock_up(void)
{
	memory_reserve();
	space_reserve();
}

static void enter_strict_mode(void)
{
	critical_enter();
	stock_up();
	stop_recording();
	sandbox_deny_all();
	critical_leave();
}

static void enter_filter(uintptr_t pointer, bool binds_all_threads)
{
	const struct sock_fprog *filter = (const struct sock_fprog *)pointer;

	/* libseccomp passes NULL on purpose, to learn what the kernel supports. */
	if (!untrusted_is_readable(pointer, sizeof(*filter)) || !filter->len ||
	    filter->len > BPF_MAXINSNS ||
	    !untrusted_is_readable((uintptr_t)filter->filter,
				   filter->len * sizeof(*filter->filter)))
		return;

	critical_enter();
	stock_up();
	filter_list_add(filter->filter, filter->len);
	sandbox_add_filter(filter->filter, filter->len);
	if (binds_all_threads)
		critical_drain();
	critical_leave();
}

static void before_prctl(int option, uintptr_t second, uintptr_t third)
{
	if (option == PR_SET_NAME)
		hook_name_own_thread(second);
	else if (option == PR_SET_TSC && (unsigned)second == PR_TSC_SIGSEGV)
		stop_recording();
	else if (option == PR_SET_SECCOMP && second == SECCOMP_MODE_STRICT)
		enter_strict_mode();
	else if (option == PR_SET_SECCOMP && second == SECCOMP_MODE_FILTER)
		enter_filter(third, false);
}

static void before_seccomp(unsigned operation, unsigned flags, uintptr_t pointer)
{
	if (operation == SECCOMP_SET_MODE_STRICT && !flags && !pointer)
		enter_strict_mode();
	else if (operation == SECCOMP_SET_MODE_FILTER)
		enter_filter(pointer, flags & SECCOMP_FILTER_FLAG_TSYNC);
}

enum hook_verdict hook_before_prctl(const struct probe_frame *frame)
{
	before_prctl((int)arch_argument(frame, 1), arch_argument(frame, 2),
		     arch_argument(frame, 3));
	return HOOK_MAY_BYPASS;
}

enum hook_verdict hook_before_syscall(const struct probe_frame *frame)
{
	int number = (int)arch_argument(frame, 1);
	uintptr_t first = arch_argument(frame, 2);

	if (number == SYS_prctl)
		before_prctl((int)first, arch_argument(frame, 3), arch_argument(frame, 4));
	else if (number == SYS_seccomp)
		before_seccomp(first, arch_argument(frame, 3), arch_argument(frame, 4));
	else if (number == SYS_exit_group)
		ending_record(ENDING_EXIT_NOW, (int)first);
	return HOOK_MAY_BYPASS;
}
