/* Hooks for the functions that unwind a thread's stack, name it or end it. */
#include "base/sys.h"
#include "base/untrusted.h"
#include "elf/system.h"
#include "entry/hooks.h"
#include "record/recorder.h"
#include "record/site.h"
#include "record/title.h"
#include "run/death.h"
#include <string.h>

static void append_unwound(uintptr_t stack_pointer)
{
	if (!current_recorder->ring.log)
		return;
	recorder_append(event_note(NOTE_UNWOUND, stack_pointer));
	recorder_settle();
}

enum hook_verdict hook_before_catch(const struct probe_frame *frame)
{
	/* A tail call shares its stack pointer with a call that is still open. */
	if (!site_of_stub(arch_return_address(frame)))
		append_unwound(arch_stack_pointer(frame));
	return HOOK_MAY_BYPASS;
}

void hook_longjmp(const struct probe_frame *frame)
{
	append_unwound(arch_stack_abandoned_by((const uintptr_t *)arch_argument(frame, 1)));
}

struct naming {
	uintptr_t thread_pointer;
	const char *name;
};

static void give_name(void *context)
{
	const struct naming *naming = context;

	recorders_name_thread(naming->thread_pointer, naming->name);
	if (naming->thread_pointer == arch_thread_pointer() && sys(SYS_gettid) == sys_pid())
		title_set_name(naming->name);
}

static void record_name(uintptr_t thread_pointer, const char *name)
{
	detour_run(give_name, &(struct naming){ thread_pointer, name });
}

enum hook_verdict hook_before_setname(const struct probe_frame *frame)
{
	const char *name = (const char *)arch_argument(frame, 2);

	if (strlen(name) < TRACE_THREAD_NAME_BYTES)
		record_name(system_thread_pointer_of(arch_argument(frame, 1)), name);
	return HOOK_MAY_BYPASS;
}

void hook_name_own_thread(uintptr_t name)
{
	char copy[TRACE_THREAD_NAME_BYTES];

	if (untrusted_copy_string(copy, name, sizeof(copy)))
		record_name(arch_thread_pointer(), copy);
}

void hook_thread_exit(const struct probe_frame *frame)
{
	(void)frame;
	death_withdraw_notice(arch_thread_pointer());
}

void hook_thread_cancel(const struct probe_frame *frame)
{
	death_withdraw_notice(system_thread_pointer_of(arch_argument(frame, 1)));
}
