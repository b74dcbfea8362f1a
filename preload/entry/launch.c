#include "entry/launch.h"
#include "base/critical.h"
#include "base/sys.h"
#include "base/untrusted.h"
#include "run/annex.h"
#include "run/clock.h"
#include "run/environment.h"
#include "run/family.h"
#include "run/mapping.h"
#include "run/process.h"
#include "run/run.h"
#include <string.h>

#define MAX_PATH_BYTES 256

static __thread struct trace_launch *last_exec;

static struct trace_launch *add(uint32_t pid, uint64_t ticks, uintptr_t path, uint8_t obstacle)
{
	struct process *process = process_current();
	char copy[MAX_PATH_BYTES];

	if (!process || !untrusted_copy_string(copy, path, sizeof(copy)))
		return NULL;
	if (!obstacle || obstacle == LAUNCH_NO_OBSTACLE)
		family_expect_program(pid);
	lock_take(LOCK_CATALOG);

	struct trace_launch *launch = stream_reserve(&process->catalog, RECORD_LAUNCH,
						     sizeof(*launch) + strlen(copy) + 1);

	if (launch) {
		launch->record.flags = obstacle;
		launch->record.id = pid;
		launch->ticks = ticks;
		memcpy(launch->path, copy, strlen(copy) + 1);
		stream_publish(&process->catalog, &launch->record);
	}
	lock_release(LOCK_CATALOG);
	return launch;
}

uint8_t launch_prepare(char **envp)
{
	static char *empty[1];

	if (envp && !untrusted_are_strings((uintptr_t)envp))
		return 0;

	uint8_t obstacle = environment_obstacle(envp ?: empty, run.header->run_id);
	int error = obstacle ? 0 : mapping_access_error();

	if (!error)
		return obstacle ?: LAUNCH_NO_OBSTACLE;
	if (environment_hides_library())
		return LAUNCH_NO_LIBRARY;
	return error == -EACCES && annex_provide() ? LAUNCH_NO_OBSTACLE : LAUNCH_NO_ACCESS;
}

void launch_add_spawn(uint32_t pid, uint64_t ticks, uintptr_t path, uint8_t obstacle)
{
	add(pid, ticks, path, obstacle);
}

void launch_add_exec(uintptr_t path, uint8_t obstacle)
{
	launch_mark_failed_exec();
	last_exec = add(sys_pid(), clock_now(), path, obstacle);
}

void launch_mark_failed_exec(void)
{
	if (last_exec && last_exec->record.id == sys_pid())
		last_exec->record.flags |= LAUNCH_FAILED;
}
