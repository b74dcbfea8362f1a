/* Hooks for the functions that end a program, or take away its access to the trace. */
#include "base/sys.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "record/recorder.h"
#include "space/space.h"
#include <sys/resource.h>

#define ROOT_USER 0

void hook_exit_now(const struct probe_frame *frame)
{
	ending_record(ENDING_EXIT_NOW, (int)arch_argument(frame, 1));
}

void hook_abort(const struct probe_frame *frame)
{
	(void)frame;
	ending_record(ENDING_ABORT, 0);
}

static void widen(void *unused)
{
	(void)unused;
	space_widen();
}

static enum hook_verdict widen_if(bool access_may_end)
{
	if (access_may_end)
		detour_run(widen, NULL);
	return HOOK_MAY_BYPASS;
}

static bool limit_bears_on_trace(uint64_t resource)
{
	return (int)resource == RLIMIT_FSIZE;
}

enum hook_verdict hook_before_setrlimit(const struct probe_frame *frame)
{
	return widen_if(limit_bears_on_trace(arch_argument(frame, 1)));
}

enum hook_verdict hook_before_prlimit(const struct probe_frame *frame)
{
	return widen_if(limit_bears_on_trace(arch_argument(frame, 2)) && arch_argument(frame, 3));
}

enum hook_verdict hook_before_new_user(const struct probe_frame *frame)
{
	(void)frame;
	return widen_if(sys(SYS_geteuid) == ROOT_USER);
}

enum hook_verdict hook_before_new_root(const struct probe_frame *frame)
{
	(void)frame;
	return widen_if(true);
}
