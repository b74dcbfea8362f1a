#include "entry/hooks.h"
#include "base/critical.h"
#include "record/site.h"
#include <string.h>

#define CALLER_ARGUMENT 4
#define DEFINITION_ARGUMENT 5

__thread const struct definition *hook_wide_definition;

static enum hook_verdict always_replace(const struct probe_frame *frame)
{
	(void)frame;
	return HOOK_MUST_REPLACE;
}

static const struct hook hooks[] = {
	/* These search the scope or the RUNPATH of whichever object they return to. */
	{ "dlopen", .before = hook_before_dlopen, .stand_in = hook_dlopen },
	{ "dlmopen", .before = hook_before_dlmopen, .stand_in = hook_dlopen },
	/* So do these, and what they find must be wrapped. */
	{ "dlsym", .before = hook_before_dlsym, .stand_in = hook_dlsym },
	{ "dlvsym", .before = hook_before_dlsym, .stand_in = hook_dlsym },
	/* A stub must read as the function that it stands for. */
	{ "dladdr", .before = hook_before_dladdr, .stand_in = hook_dladdr },
	{ "dladdr1", .before = hook_before_dladdr, .stand_in = hook_dladdr },

	/* The program ends without its exit handlers: say how, and free its rings for others. */
	{ "_exit", .after_entry = hook_exit_now },
	{ "_Exit", .after_entry = hook_exit_now },
	{ "quick_exit", .after_entry = hook_exit_now },
	{ "abort", .after_entry = hook_abort },
	{ "execl", .after_entry = hook_exec },
	{ "execle", .after_entry = hook_exec },
	{ "execlp", .after_entry = hook_exec },
	{ "execv", .after_entry = hook_exec },
	{ "execve", .after_entry = hook_exec },
	{ "execveat", .after_entry = hook_exec_at },
	{ "execvp", .after_entry = hook_exec },
	{ "execvpe", .after_entry = hook_exec },
	{ "fexecve", .after_entry = hook_exec_descriptor },
	/* A program that starts, and then never joins the run, is missing from it. */
	{ "posix_spawn", .before = always_replace, .wide_stand_in = hook_spawn },
	{ "posix_spawnp", .before = always_replace, .wide_stand_in = hook_spawn },
	{ "system", .before = hook_before_shell },
	{ "popen", .before = hook_before_shell },
	/* The child may share this thread's storage, and with it the ring. */
	{ "clone", .before = hook_before_clone },

	/* After these the trace may be unable to grow, so it grows first. */
	{ "setrlimit", .before = hook_before_setrlimit },
	{ "setrlimit64", .before = hook_before_setrlimit },
	{ "prlimit", .before = hook_before_prlimit },
	{ "prlimit64", .before = hook_before_prlimit },
	{ "setuid", .before = hook_before_new_user },
	{ "seteuid", .before = hook_before_new_user },
	{ "setfsuid", .before = hook_before_new_user },
	{ "setreuid", .before = hook_before_new_user },
	{ "setresuid", .before = hook_before_new_user },
	{ "chroot", .before = hook_before_new_root },
	{ "setns", .before = hook_before_new_root },
	{ "unshare", .before = hook_before_new_root },

	/* Our memory must not count against the program's limit. */
	{ "mlockall", .before = always_replace, .stand_in = hook_mlockall },

	/* Calls that were left behind must not pass for the parents of later ones. */
	{ "__cxa_begin_catch", .before = hook_before_catch },
	{ "_Unwind_DeleteException", .before = hook_before_catch },
	{ "longjmp", .after_entry = hook_longjmp },
	{ "_longjmp", .after_entry = hook_longjmp },
	{ "siglongjmp", .after_entry = hook_longjmp },
	{ "__longjmp_chk", .after_entry = hook_longjmp },

	/* Nothing of ours runs when a thread ends, so its name is recorded as it is given. */
	{ "pthread_setname_np", .before = hook_before_setname },

	/* These also install seccomp filters, which would kill the program for our system calls. */
	{ "prctl", .before = hook_before_prctl },
	{ "syscall", .before = hook_before_syscall },
};

#define HOOK_COUNT (sizeof(hooks) / sizeof(*hooks))
#define FILTER_BYTES 4
#define FILTER_SIZE 1024

static unsigned filter_index(const char *name)
{
	unsigned hash = 0;

	for (int i = 0; i < FILTER_BYTES && name[i]; i++)
		hash = hash * 31 + (uint8_t)name[i];
	return hash % FILTER_SIZE;
}

/* This sees the name of every relocation, so most must be turned away at a glance. */
const struct hook *hook_find(const char *name)
{
	static bool filter[FILTER_SIZE];
	static bool has_filter;

	/* The first call is at start-up, before there are threads. */
	for (size_t i = 0; !has_filter && i < HOOK_COUNT; i++)
		filter[filter_index(hooks[i].name)] = true;
	if (!has_filter)
		has_filter = true;
	if (!filter[filter_index(name)])
		return NULL;
	for (size_t i = 0; i < HOOK_COUNT; i++)
		if (name[1] == hooks[i].name[1] && strcmp(name, hooks[i].name) == 0)
			return &hooks[i];
	return NULL;
}

enum hook_verdict hook_before(const struct hook *hook, const struct probe_frame *frame)
{
	return hook->before && !critical_is_active() ? hook->before(frame) : HOOK_MAY_BYPASS;
}

void hook_after_entry(const struct hook *hook, const struct probe_frame *frame)
{
	if (hook->after_entry && !critical_is_active())
		hook->after_entry(frame);
}

void hook_prepare_stand_in(const struct definition *definition, struct probe_frame *frame)
{
	if (definition->hook->wide_stand_in)
		hook_wide_definition = definition;
	if (!definition->hook->stand_in)
		return;
	frame->arguments[CALLER_ARGUMENT] = site_true_caller(arch_return_address(frame));
	frame->arguments[DEFINITION_ARGUMENT] = (uintptr_t)definition;
}
