/*
 * Hooks for the functions that share a thread's storage, or set a thread pointer behind glibc's
 * back.
 */
#include "base/critical.h"
#include "base/sys.h"
#include "base/untrusted.h"
#include "entry/hooks.h"
#include "record/foreign.h"
#include <sched.h>

#define CLONE_FLAGS_ARGUMENT 3
#define CLONE_THREAD_POINTER_ARGUMENT 6

/* What the thread had before it came to share its storage, until clone() has answered. */
static __thread struct recorder *unshared_recorder;

static bool runs_beside_parent(uint64_t flags)
{
	return (flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;
}

/* Two tasks cannot share one ring, so from here on the calls of both are only counted. */
static void share_storage(void)
{
	critical_enter_for_good();
	recorder_forget();
}

static void before_clone(uint64_t flags)
{
	if (flags & CLONE_SETTLS)
		foreign_expect();
	else if (runs_beside_parent(flags) && !foreign_is_caller())
		share_storage();
}

static bool makes_foreign_child(uint64_t flags, uintptr_t thread_pointer)
{
	return flags & CLONE_SETTLS && thread_pointer != arch_thread_pointer();
}

/* Sharing begins before the entry is recorded, since the exit could not be. */
enum hook_verdict hook_before_clone(const struct probe_frame *frame)
{
	uint64_t flags = arch_argument(frame, CLONE_FLAGS_ARGUMENT);

	if (makes_foreign_child(flags, arch_argument(frame, CLONE_THREAD_POINTER_ARGUMENT)))
		return HOOK_MUST_REPLACE;
	if (!runs_beside_parent(flags))
		return HOOK_MAY_BYPASS;
	if (wrappers[frame->index].role != ROLE_HOOK_ONLY)
		definition_make_countable(wrappers[frame->index].definition);
	unshared_recorder = current_recorder;
	share_storage();
	return HOOK_MUST_REPLACE;
}

void hook_clone_unreplaced(const struct probe_frame *frame)
{
	before_clone(arch_argument(frame, CLONE_FLAGS_ARGUMENT));
}

/* Takes its precautions back if there is no child, or once the child has left our memory. */
int hook_clone(void *function, void *stack, int flags, void *argument, void *parent_tid,
	       void *thread_pointer, void *child_tid)
{
	typeof(hook_clone) *real_clone = (typeof(hook_clone) *)hook_wide_definition->address;
	bool is_foreign = makes_foreign_child(flags, (uintptr_t)thread_pointer);

	if (is_foreign)
		foreign_expect();

	int child =
		real_clone(function, stack, flags, argument, parent_tid, thread_pointer, child_tid);

	if (is_foreign && (child < 0 || !runs_beside_parent(flags)))
		foreign_stop_expecting();
	if (!is_foreign && child < 0) {
		current_recorder = unshared_recorder;
		critical_come_back();
	}
	return child;
}

void hook_arch_prctl(const struct probe_frame *frame)
{
	if (arch_prctl_sets_thread_pointer(arch_argument(frame, 1)))
		foreign_expect();
}

void hook_raw_thread_call(const struct probe_frame *frame)
{
	int number = (int)arch_argument(frame, 1);
	uintptr_t first = arch_argument(frame, 2);

	if (number == SYS_clone)
		before_clone(first);
	/* The flags come first in its structure. */
	else if (number == SYS_clone3 && untrusted_is_readable(first, sizeof(uint64_t)))
		before_clone(*(const uint64_t *)first);
	else if (number == ARCH_PRCTL_NUMBER && arch_prctl_sets_thread_pointer(first))
		foreign_expect();
}
