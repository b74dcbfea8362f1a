/* Hooks for prctl() and syscall(), through which a program gives up system calls or the counter. */
#include "base/critical.h"
#include "base/memory.h"
#include "base/sandbox.h"
#include "base/sys.h"
#include "base/tables.h"
#include "base/untrusted.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "record/probe.h"
#include "run/filter_list.h"
#include "run/run.h"
#include "space/space.h"
#include <sys/prctl.h>

/* prctl() or syscall(), with all the arguments that these requests use. */
struct request {
	long (*function)(uintptr_t, ...);
	uintptr_t arguments[4];
};

struct new_filter {
	const struct sock_fprog *filter;
	unsigned flags;
	uint32_t depth;
	struct filter_copy *copy;
};

static long make(const struct request *request)
{
	const uintptr_t *arguments = request->arguments;

	return request->function(arguments[0], arguments[1], arguments[2], arguments[3], 0L, 0L);
}

static void stock_up(void *unused)
{
	(void)unused;
	space_reserve();
	memory_reserve();
	tables_reserve();
}

/*
 * Until we know the kernel's answer, the thread has no recorder. So a signal handler that comes
 * just behind the call reads no counter and makes no system call.
 */
static long give_up_counter(const struct request *request, bool is_strict)
{
	if (is_strict)
		critical_run(stock_up, NULL);

	struct recorder *recorder = current_recorder;

	critical_enter_for_good();
	recorder_forget();

	long result = make(request);

	if ((int)result == 0) {
		if (clock_way != CLOCK_WAY_NONE)
			run_count_loss(LOSS_STOPPED, 1);
		probe_stop();
		if (is_strict)
			sandbox_deny_all();
	}
	current_recorder = recorder;
	critical_come_back();
	return result;
}

static void announce_filter(void *context)
{
	struct new_filter *new = context;

	stock_up(NULL);
	new->depth = filter_list_prepare();
	new->copy = sandbox_add_filter(new->filter->filter, new->filter->len);
	if (new->flags & SECCOMP_FILTER_FLAG_TSYNC)
		critical_drain();
}

static void list_filter(void *context)
{
	const struct new_filter *new = context;

	filter_list_add(new->filter->filter, new->filter->len, new->depth);
}

static long install_filter(const struct request *request, uintptr_t pointer, unsigned flags)
{
	const struct sock_fprog *filter = (const struct sock_fprog *)pointer;

	/* libseccomp passes NULL on purpose, to learn what the kernel supports. */
	if (!untrusted_is_readable(pointer, sizeof(*filter)) || !filter->len ||
	    filter->len > BPF_MAXINSNS ||
	    !untrusted_is_readable((uintptr_t)filter->filter,
				   filter->len * sizeof(*filter->filter)))
		return make(request);

	struct new_filter new = { .filter = filter, .flags = flags };

	detour_run(announce_filter, &new);

	long result = make(request);

	/* A positive result is the listener, or else a thread that could not be bound. */
	if ((int)result == 0 || ((int)result > 0 && flags & SECCOMP_FILTER_FLAG_NEW_LISTENER))
		detour_run(list_filter, &new);
	else
		sandbox_withdraw_filter(new.copy);
	return result;
}

static enum hook_verdict before_prctl(int option, uintptr_t second)
{
	if (option == PR_SET_NAME)
		hook_name_own_thread(second);
	return option == PR_SET_SECCOMP ||
			       (option == PR_SET_TSC && (unsigned)second == PR_TSC_SIGSEGV)
		       ? HOOK_MUST_REPLACE
		       : HOOK_MAY_BYPASS;
}

static long restrict_by_prctl(const struct request *request, int option, uintptr_t second,
			      uintptr_t third)
{
	if (option == PR_SET_SECCOMP && second == SECCOMP_MODE_FILTER)
		return install_filter(request, third, 0);
	return give_up_counter(request, option == PR_SET_SECCOMP);
}

enum hook_verdict hook_before_prctl(const struct probe_frame *frame)
{
	return before_prctl((int)arch_argument(frame, 1), arch_argument(frame, 2));
}

uintptr_t hook_prctl(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
		     uintptr_t caller, const struct definition *definition)
{
	struct request request = { (void *)definition->address, { first, second, third, fourth } };

	(void)caller;
	return restrict_by_prctl(&request, (int)first, second, third);
}

enum hook_verdict hook_before_syscall(const struct probe_frame *frame)
{
	int number = (int)arch_argument(frame, 1);
	unsigned first = arch_argument(frame, 2);

	if (number == SYS_prctl)
		return before_prctl((int)first, arch_argument(frame, 3));
	if (number == SYS_exit)
		hook_thread_exit(frame);
	if (number == SYS_exit_group)
		ending_record(ENDING_EXIT_NOW, (int)first);
	return number == SYS_seccomp && (first == SECCOMP_SET_MODE_STRICT ||
					 first == SECCOMP_SET_MODE_FILTER)
		       ? HOOK_MUST_REPLACE
		       : HOOK_MAY_BYPASS;
}

uintptr_t hook_syscall(uintptr_t number, uintptr_t first, uintptr_t second, uintptr_t third,
		       uintptr_t caller, const struct definition *definition)
{
	struct request request = { (void *)definition->address, { number, first, second, third } };

	(void)caller;
	if ((int)number == SYS_prctl)
		return restrict_by_prctl(&request, (int)first, second, third);
	if ((unsigned)first == SECCOMP_SET_MODE_FILTER)
		return install_filter(&request, third, second);
	/* libseccomp passes a flag on purpose, to learn whether the kernel knows the call. */
	return (unsigned)second || third ? make(&request) : give_up_counter(&request, true);
}
