#include "entry/hooks.h"

static enum hook_verdict always_replace(const struct probe_frame *frame)
{
	(void)frame;
	return HOOK_MUST_REPLACE;
}

#define CLONE_HOOK                                                           \
	.before = hook_before_clone, .in_any_thread = hook_clone_unreplaced, \
	.wide_stand_in = (hook_wide_stand_in *)(void *)hook_clone, .is_seldom_replaced = true

static const struct hook hooks[] = {
	/* These search the scope or the RUNPATH of whichever object they return to. */
	{ "dlopen", .before = hook_before_dlopen, .stand_in = hook_dlopen,
	  .owner = HOOK_IN_LOADER },
	{ "dlmopen", .before = hook_before_dlmopen, .stand_in = hook_dlopen,
	  .owner = HOOK_IN_LOADER },
	/* So do these, and what they find must be wrapped. */
	{ "dlsym", .before = hook_before_dlsym, .stand_in = hook_dlsym, .owner = HOOK_IN_LOADER },
	{ "dlvsym", .before = hook_before_dlsym, .stand_in = hook_dlsym, .owner = HOOK_IN_LOADER },
	/* A stub must read as the function that it stands for. */
	{ "dladdr", .before = hook_before_dladdr, .stand_in = hook_dladdr,
	  .owner = HOOK_IN_LOADER },
	{ "dladdr1", .before = hook_before_dladdr, .stand_in = hook_dladdr,
	  .owner = HOOK_IN_LOADER },

	/* The program ends without its exit handlers: say how, and free its rings for others. */
	{ "_exit", .after_entry = hook_exit_now },
	{ "_Exit", .after_entry = hook_exit_now },
	{ "quick_exit", .after_entry = hook_exit_now },
	{ "abort", .after_entry = hook_abort },
	{ "execl", .after_entry = hook_exec },
	{ "execle", .after_entry = hook_exec_list_with_environment },
	{ "execlp", .after_entry = hook_exec },
	{ "execv", .after_entry = hook_exec },
	{ "execve", .after_entry = hook_exec_with_environment },
	{ "execveat", .after_entry = hook_exec_at },
	{ "execvp", .after_entry = hook_exec },
	{ "execvpe", .after_entry = hook_exec_with_environment },
	{ "fexecve", .after_entry = hook_exec_descriptor },
	/* A program that starts, and then never joins the run, is missing from it. */
	{ "posix_spawn", .before = always_replace, .wide_stand_in = hook_spawn },
	{ "posix_spawnp", .before = always_replace, .wide_stand_in = hook_spawn },
	{ "system", .before = hook_before_shell },
	{ "popen", .before = hook_before_shell },
	/* The child may share this thread's storage, and with it the ring, or have none of ours. */
	{ "clone", CLONE_HOOK },
	{ "__clone", CLONE_HOOK },
	{ "arch_prctl", .in_any_thread = hook_arch_prctl },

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
	{ "__cxa_begin_catch", .before = hook_before_catch, .owner = HOOK_ANYWHERE },
	{ "_Unwind_DeleteException", .before = hook_before_catch, .owner = HOOK_ANYWHERE },
	{ "longjmp", .after_entry = hook_longjmp },
	{ "_longjmp", .after_entry = hook_longjmp },
	{ "siglongjmp", .after_entry = hook_longjmp },
	{ "__longjmp_chk", .after_entry = hook_longjmp },

	/* Nothing of ours runs when a thread ends, so its name is recorded as it is given. */
	{ "pthread_setname_np", .before = hook_before_setname },

	/* The main thread's death may then no longer be the process's. */
	{ "pthread_exit", .after_entry = hook_thread_exit },
	{ "thrd_exit", .after_entry = hook_thread_exit },
	{ "pthread_cancel", .after_entry = hook_thread_cancel },

	/* These also install seccomp filters, which would kill the program for our system calls. */
	{ "prctl", .before = hook_before_prctl, .stand_in = hook_prctl,
	  .is_seldom_replaced = true },
	{ "syscall", .before = hook_before_syscall, .in_any_thread = hook_raw_thread_call,
	  .stand_in = hook_syscall, .is_seldom_replaced = true },
};

void hooks_init(void)
{
	hook_set_table(hooks, sizeof(hooks) / sizeof(*hooks));
}
