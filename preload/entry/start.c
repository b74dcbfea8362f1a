/* Where the loader calls in: at start-up, and as each later object arrives. */
#include "entry/start.h"
#include "base/critical.h"
#include "base/file.h"
#include "base/memory.h"
#include "bind/loader.h"
#include "elf/system.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "entry/region.h"
#include "merge/merge.h"
#include "record/calibrate.h"
#include "record/foreign.h"
#include "record/probe.h"
#include "record/recorder.h"
#include "record/title.h"
#include "run/clock.h"
#include "run/cpu_time.h"
#include "run/family.h"
#include "run/process.h"
#include "run/run.h"

#define EXPORT __attribute__((visibility("default")))

static void at_exit(void *argument, int status)
{
	(void)argument;
	if (!run_is_closed && !foreign_is_caller())
		ending_record(ENDING_EXIT, status);
}

static void before_fork(void)
{
	/* This comes first, since it also waits for an attach or a detach that is under way. */
	loader_before_fork();
	if (run_is_closed)
		return;
	critical_expect_children();
	title_refresh();
	process_before_fork();
	family_expect_child();
}

static void after_fork(void)
{
	process_after_fork();
	loader_after_fork();
}

static void begin_child(void *start_ticks)
{
	locks_reset();
	process_forget();
	recorder_forget();
	loader_after_fork_in_child();
	process_current();
	family_note_arrival();
	merge_at_start();
	cpu_time_note_fork(calibrate_ns_since(*(const uint64_t *)start_ticks));
}

static void in_forked_child(void)
{
	if (run_is_closed)
		loader_after_fork_in_child();
	/* A fault handler that forks inside our own code: leave that code its locks. */
	else if (!foreign_is_caller() && !critical_is_active())
		critical_run(begin_child, &(uint64_t){ clock_now() });
}

static bool is_welcome(void)
{
	if (!system_init()) {
		complain("this C library is not glibc; not recording", NULL);
		return false;
	}
	if (system_came_by_attach())
		return false;
	if (system_came_by_dlopen()) {
		complain("loaded by dlopen, not by LD_PRELOAD; not recording", NULL);
		return false;
	}
	/* A set-user-ID program must not write where its caller's environment tells it to. */
	return !system_is_bystander() && !system_functions.auxiliary_value(AT_SECURE);
}

void start_watch_process(void)
{
	static bool is_done MEMORY_LASTING;

	if (__atomic_exchange_n(&is_done, true, __ATOMIC_SEQ_CST))
		return;
	/* Registered first, these run after all others at exit, and nearest to the fork. */
	system_functions.at_exit(at_exit, NULL, NULL);
	system_functions.at_fork(before_fork, after_fork, in_forked_child, NULL);
}

bool start_recording(uintptr_t main_thread_pointer)
{
	if (!recorders_init(main_thread_pointer))
		return false;
	probe_init();
	hooks_init();
	/* The first round times a region, and no other thread is there yet to get in. */
	run_is_closed = !run.began_here;
	calibrate_init(&region_hooks);
	start_watch_process();
	loader_bind_at_start(&region_hooks);
	merge_at_start();
	return true;
}

__attribute__((constructor)) static void start(void)
{
	static bool has_started MEMORY_LASTING;

	if (has_started)
		return;
	has_started = true;

	char **argv = is_welcome() ? system_arguments() : NULL;

	if (!argv)
		return;

	/* With -z initfirst we run before libc has set `environ`, which follows the arguments. */
	char **envp = argv;

	while (*envp++)
		continue;
	if (!run_prepare(envp))
		return;
	critical_enter();

	struct trace_cpu_time first = cpu_time_of_process();

	title_init(argv[0]);
	if (locks_init() && run_open(argv, envp) && start_recording(arch_thread_pointer()))
		cpu_time_note_start(first);
	critical_leave();
}

/*
 * Nearly every object calls this from _init, when it is relocated and before its constructors run.
 * So dlopen needs no wrapper. Before glibc 2.34, libpthread's call comes before our constructor.
 */
EXPORT void __gmon_start__(void)
{
	start();
	if (!run_is_closed && !foreign_is_caller())
		loader_object_initialises((uintptr_t)__builtin_return_address(0));
}

/* gcc's shared AddressSanitizer otherwise refuses to start behind any other preload. */
EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
