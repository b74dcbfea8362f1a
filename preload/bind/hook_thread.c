/* Hooks for the functions that unwind a thread's stack or name it. */
#include "bind/hook.h"
#include "bind/system.h"
#include "record/recorder.h"
#include "record/site.h"
#include <string.h>
#include <sys/prctl.h>

static void note_unwound(uintptr_t stack_pointer)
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
		note_unwound(arch_stack_pointer(frame));
	return HOOK_MAY_BYPASS;
}

void hook_longjmp(const struct probe_frame *frame)
{
	note_unwound(arch_stack_abandoned_by((const uintptr_t *)arch_argument(frame, 1)));
}

static void note_name(uintptr_t thread_pointer, const char *name)
{
	struct detour detour = detour_begin();

	recorders_name_thread(thread_pointer, name);
	detour_end(detour);
}

enum hook_verdict hook_before_setname(const struct probe_frame *frame)
{
	const char *name = (const char *)arch_argument(frame, 2);

	if (strlen(name) < TRACE_THREAD_NAME_BYTES)
		note_name(system_thread_pointer_of(arch_argument(frame, 1)), name);
	return HOOK_MAY_BYPASS;
}

enum hook_verdict hook_before_prctl(const struct probe_frame *frame)
{
	const char *name = (const char *)arch_argument(frame, 2);

	if ((int)arch_argument(frame, 1) == PR_SET_NAME && name)
		note_name(arch_thread_pointer(), name);
	return HOOK_MAY_BYPASS;
}
