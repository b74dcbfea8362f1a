/* Hooks for the functions that start another program. */
#include "base/critical.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "entry/launch.h"
#include "record/recorder.h"
#include "run/clock.h"
#include <paths.h>
#include <unistd.h>

#define OUT_OF_REACH 0

struct launch {
	uintptr_t path;
	char **envp;
	pid_t pid; /* These three are for a spawn. */
	uint8_t obstacle;
	uint64_t ticks;
};

static void add_exec(void *context)
{
	const struct launch *exec = context;

	launch_add_exec(exec->path, launch_prepare(exec->envp));
}

static void prepare_spawn(void *context)
{
	struct launch *spawn = context;

	spawn->obstacle = launch_prepare(spawn->envp);
}

static void add_spawn(void *context)
{
	const struct launch *spawn = context;

	launch_add_spawn(spawn->pid, spawn->ticks, spawn->path, spawn->obstacle);
}

static void record_exec(uintptr_t path, char **envp)
{
	detour_run(add_exec, &(struct launch){ .path = path, .envp = envp });
	ending_record(ENDING_EXEC, 0);
}

void hook_exec(const struct probe_frame *frame)
{
	record_exec(arch_argument(frame, 1), __environ);
}

/* execle() takes the environment behind the NULL that ends the arguments. */
void hook_exec_list_with_environment(const struct probe_frame *frame)
{
	unsigned last = 2;

	while (arch_argument(frame, last))
		last++;
	record_exec(arch_argument(frame, 1), (char **)arch_argument(frame, last + 1));
}

void hook_exec_with_environment(const struct probe_frame *frame)
{
	record_exec(arch_argument(frame, 1), (char **)arch_argument(frame, 3));
}

void hook_exec_at(const struct probe_frame *frame)
{
	record_exec(arch_argument(frame, 2), (char **)arch_argument(frame, 4));
}

void hook_exec_descriptor(const struct probe_frame *frame)
{
	record_exec((uintptr_t) "", (char **)arch_argument(frame, 3));
}

uintptr_t hook_spawn(uintptr_t pid_pointer, uintptr_t path, uintptr_t actions, uintptr_t attributes,
		     uintptr_t argv, uintptr_t envp)
{
	hook_wide_stand_in *spawn = (hook_wide_stand_in *)hook_wide_definition->address;
	struct launch launch = { .path = path, .envp = (char **)envp };
	pid_t *pid = pid_pointer ? (pid_t *)pid_pointer : &launch.pid;

	if (!critical_is_active())
		detour_run(prepare_spawn, &launch);
	launch.ticks = clock_now();

	uintptr_t error = spawn((uintptr_t)pid, path, actions, attributes, argv, envp);

	if (!(int)error && !critical_is_active()) {
		launch.pid = *pid;
		detour_run(add_spawn, &launch);
	}
	return error;
}

static void foresee_shell(void *unused)
{
	uint8_t obstacle = launch_prepare(__environ);

	(void)unused;
	if (!(obstacle & LAUNCH_NO_OBSTACLE))
		launch_add_spawn(OUT_OF_REACH, clock_now(), (uintptr_t)_PATH_BSHELL, obstacle);
}

/* These never tell the shell's pid, so its fate must be foreseen. */
enum hook_verdict hook_before_shell(const struct probe_frame *frame)
{
	(void)frame;
	detour_run(foresee_shell, NULL);
	return HOOK_MAY_BYPASS;
}
