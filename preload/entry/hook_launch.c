/* Hooks for the functions that start another program. */
#include "base/critical.h"
#include "entry/ending.h"
#include "entry/hooks.h"
#include "record/recorder.h"
#include "run/clock.h"
#include "run/environment.h"
#include "run/launch.h"
#include "run/mapping.h"
#include "run/run.h"
#include <paths.h>
#include <unistd.h>

#define OUT_OF_REACH 0

struct spawn {
	pid_t pid;
	uint64_t ticks;
	uintptr_t path;
};

static void add_exec(void *path)
{
	launch_add_exec((uintptr_t)path);
}

static void add_spawn(void *context)
{
	const struct spawn *spawn = context;

	launch_add_spawn(spawn->pid, spawn->ticks, spawn->path);
}

static void record_exec(uintptr_t path)
{
	detour_run(add_exec, (void *)path);
	ending_record(ENDING_EXEC, 0);
}

void hook_exec(const struct probe_frame *frame)
{
	record_exec(arch_argument(frame, 1));
}

void hook_exec_at(const struct probe_frame *frame)
{
	record_exec(arch_argument(frame, 2));
}

void hook_exec_descriptor(const struct probe_frame *frame)
{
	(void)frame;
	record_exec((uintptr_t) "");
}

uintptr_t hook_spawn(uintptr_t pid_pointer, uintptr_t path, uintptr_t actions, uintptr_t attributes,
		     uintptr_t argv, uintptr_t envp)
{
	hook_wide_stand_in *spawn = (hook_wide_stand_in *)hook_wide_definition->address;
	uint64_t ticks = clock_now();
	pid_t unwanted = 0;
	pid_t *pid = pid_pointer ? (pid_t *)pid_pointer : &unwanted;
	uintptr_t error = spawn((uintptr_t)pid, path, actions, attributes, argv, envp);

	if (!(int)error && !critical_is_active())
		detour_run(add_spawn, &(struct spawn){ *pid, ticks, path });
	return error;
}

static void foresee_shell(void *unused)
{
	(void)unused;
	if (!environment_leads_here(__environ, run.header->run_id) || !mapping_is_reachable())
		launch_add_spawn(OUT_OF_REACH, clock_now(), (uintptr_t)_PATH_BSHELL);
}

/* These never tell the shell's pid, so its fate must be foreseen. */
enum hook_verdict hook_before_shell(const struct probe_frame *frame)
{
	(void)frame;
	detour_run(foresee_shell, NULL);
	return HOOK_MAY_BYPASS;
}
