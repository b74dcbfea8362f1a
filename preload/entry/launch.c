#include "entry/launch.h"
#include "base/critical.h"
#include "base/scratch.h"
#include "base/sys.h"
#include "base/untrusted.h"
#include "run/annex.h"
#include "run/arrival.h"
#include "run/clock.h"
#include "run/environment.h"
#include "run/family.h"
#include "run/process.h"
#include "run/run.h"
#include "space/mapping.h"
#include "space/space.h"
#include <string.h>

#define MAX_PATH_BYTES 256

static __thread struct trace_launch *last_exec;

/* A process keeps this many records of launches, and then uses those again that are settled. */
#define KEPT_LAUNCHES 64
#define COUNTED_PROGRAMS 32

struct launches {
	uint64_t count;
	uint64_t kept[KEPT_LAUNCHES];
	struct trace_unrecorded *unrecorded[COUNTED_PROGRAMS];
};

/* Returns false if the launch must keep its own record. */
static bool count_unrecorded(struct process *process, const struct trace_launch *launch)
{
	size_t path_bytes = strlen(launch->path) + 1;

	for (size_t i = 0; i < COUNTED_PROGRAMS; i++) {
		struct trace_unrecorded **program = &process->launches->unrecorded[i];

		if (!*program) {
			*program = stream_reserve(&process->catalog, RECORD_UNRECORDED,
						  sizeof(**program) + path_bytes);
			if (!*program)
				return false;
			(*program)->record.flags = launch->record.flags;
			memcpy((*program)->path, launch->path, path_bytes);
			stream_publish(&process->catalog, &(*program)->record);
		}
		if ((*program)->record.flags == launch->record.flags &&
		    strcmp((*program)->path, launch->path) == 0)
			return ++(*program)->count;
	}
	return false;
}

static bool try_to_forget(struct process *process, uint64_t offset)
{
	struct trace_launch *launch = space_at(offset);
	enum launch_fate fate = arrival_settle(process->record, offset);

	if (fate == FATE_OPEN || (fate == FATE_UNRECORDED && !count_unrecorded(process, launch)))
		return false;
	launch->record.flags = LAUNCH_FAILED;
	return true;
}

/* Returns where the next launch's offset is to be kept, with a record for it there or else 0. */
static uint64_t *make_room(struct process *process)
{
	struct launches *launches = process->launches;
	uint64_t *place;

	for (size_t tries = 0; tries < KEPT_LAUNCHES; tries++) {
		place = &launches->kept[launches->count++ % KEPT_LAUNCHES];
		if (!*place || try_to_forget(process, *place))
			return place;
	}
	*place = 0;
	return place;
}

/* Returns the offset of a record of that size which says nothing, or 0. */
static uint64_t take_record(struct process *process, size_t bytes)
{
	if (!process->launches && !(process->launches = scratch_allocate(sizeof(struct launches))))
		return 0;

	uint64_t *place = make_room(process);

	if (*place && ((struct trace_record *)space_at(*place))->words * WORD_BYTES >= bytes)
		return *place;

	struct trace_launch *launch = stream_reserve(&process->catalog, RECORD_LAUNCH, bytes);

	if (!launch)
		return 0;
	launch->record.flags = LAUNCH_FAILED;
	return *place = stream_publish(&process->catalog, &launch->record);
}

/* Returns the record's offset, or 0. */
static uint64_t add(uint32_t pid, uint64_t ticks, uintptr_t path, uint8_t obstacle, bool is_spawn)
{
	struct process *process = process_current();
	char copy[MAX_PATH_BYTES];

	if (!process || !untrusted_copy_string(copy, path, sizeof(copy)))
		return 0;
	if (!obstacle || obstacle & LAUNCH_NO_OBSTACLE)
		family_expect_program(pid);
	lock_take(LOCK_CATALOG);

	uint64_t offset = take_record(process, sizeof(struct trace_launch) + strlen(copy) + 1);

	if (offset) {
		struct trace_launch *launch = space_at(offset);

		launch->record.id = pid;
		launch->ticks = ticks;
		memcpy(launch->path, copy, strlen(copy) + 1);
		/* A reader passes over a failed launch, and so never sees half of this one. */
		__atomic_store_n(&launch->record.flags, obstacle, __ATOMIC_RELEASE);
		arrival_expect(process->record, offset, is_spawn);
		if (pid == process->pid)
			__atomic_store_n(&process->record->last_exec, offset, __ATOMIC_RELEASE);
	}
	lock_release(LOCK_CATALOG);
	return offset;
}

uint8_t launch_prepare(char **envp)
{
	static char *empty[1];

	critical_expect_children();
	if (run.is_attached)
		return LAUNCH_NO_VARIABLES;
	if (envp && !untrusted_are_strings((uintptr_t)envp))
		return 0;

	uint8_t obstacle = environment_obstacle(envp ?: empty, run.header->run_id);
	int error = obstacle ? 0 : mapping_access_error();

	if (!error)
		return obstacle ?: LAUNCH_NO_OBSTACLE;
	if (environment_hides_library())
		return LAUNCH_NO_LIBRARY;
	return error == -EACCES && annex_provide() ? LAUNCH_INTO_ANNEX : LAUNCH_NO_ACCESS;
}

void launch_add_spawn(uint32_t pid, uint64_t ticks, uintptr_t path, uint8_t obstacle)
{
	add(pid, ticks, path, obstacle, true);
}

void launch_add_exec(uintptr_t path, uint8_t obstacle)
{
	launch_mark_failed_exec();

	uint64_t offset = add(sys_pid(), clock_now(), path, obstacle, false);

	last_exec = offset ? space_at(offset) : NULL;
}

void launch_mark_failed_exec(void)
{
	if (last_exec && last_exec->record.id == sys_pid())
		last_exec->record.flags |= LAUNCH_FAILED;
}
