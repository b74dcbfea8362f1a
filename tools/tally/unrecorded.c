#include "tally/unrecorded.h"
#include "shared/text/text.h"
#include "symbols/program_check.h"
#include <string.h>
#include <sys/stat.h>

/* A spawn creates its process within this time. */
#define LONGEST_SPAWN_NS 1e9

static uint64_t pid_key(const struct catalog *catalog, uint32_t pid)
{
	return map_pair(pid, catalog->process.pid_namespace);
}

/* A launch, or else the start of the catalog's program. */
struct pid_event {
	uint64_t pid_key;
	uint64_t ticks;
	const struct catalog *catalog;
	const struct trace_launch *launch;
};

typedef ARRAY(struct pid_event) pid_event_array;

static int compare_times(const void *left_event, const void *right_event)
{
	const struct pid_event *left = left_event;
	const struct pid_event *right = right_event;

	return COMPARE(left->ticks, right->ticks) ?:
	       COMPARE(left->catalog->index, right->catalog->index) ?:
	       COMPARE(!right->launch, !left->launch);
}

static int compare_pid_events(const void *left, const void *right)
{
	return COMPARE(((const struct pid_event *)left)->pid_key,
		       ((const struct pid_event *)right)->pid_key)
		       ?: compare_times(left, right);
}

/* After an exec that worked, the program that made it does nothing more. */
static bool has_failed(const struct catalog *catalog, const struct trace_launch *launch)
{
	return launch->record.flags & LAUNCH_FAILED || (launch->record.id == catalog->process.pid &&
							catalog->process.ending != ENDING_EXEC);
}

static void list_pid_events(const struct catalog *catalog, pid_event_array *events)
{
	const struct trace_process *process = &catalog->process;

	if (!process->forked_from && process->pid)
		ARRAY_ADD(events, (struct pid_event){ pid_key(catalog, process->pid),
						      process->start_ticks, catalog, NULL });
	ARRAY_EACH(launch, &catalog->launches)
		if (!has_failed(catalog, *launch))
			ARRAY_ADD(events,
				  (struct pid_event){ pid_key(catalog, (*launch)->record.id),
						      (*launch)->ticks, catalog, *launch });
}

static bool follows(const struct run *run, const struct pid_event *launch,
		    const struct pid_event *next)
{
	return next->pid_key == launch->pid_key && !next->launch &&
	       process_was_born_by(run, &next->catalog->process, launch->ticks, LONGEST_SPAWN_NS);
}

/* Returns 0 if its file shows nothing. A relative path began at a directory that we do not know. */
static unsigned inspect_file(const char *path)
{
	uint32_t run_flags = 0;
	struct stat status;

	if (*path != '/' || stat(path, &status))
		return 0;
	error_destroy(program_check(path, "/proc/self/exe", &run_flags));
	if (run_flags)
		return run_flags & RUN_MUSL ? FOUND_MUSL : FOUND_STATIC;
	return status.st_mode & (S_ISUID | S_ISGID) ? FOUND_SET_ID : 0;
}

/* A run may launch one program thousands of times. */
static unsigned find_obstacle(struct translation *translation, const char *path)
{
	const uint64_t key = text_hash(TEXT_HASH_SEED, path, strlen(path)) | 1;

	if (!map_get(&translation->obstacles, key))
		map_set(&translation->obstacles, key, inspect_file(path) + 1);
	return map_get(&translation->obstacles, key) - 1;
}

/* Whether a program may be in an annex without a record to show for it. */
static bool may_be_hidden(const struct trace *trace, uint8_t flags)
{
	if (flags != LAUNCH_INTO_ANNEX)
		return false;
	ARRAY_EACH(annex, &trace->annexes)
		if ((*annex)->header.merge_log)
			return true;
	return trace->missing_annexes.count;
}

bool unrecorded_excludes(struct translation *translation, const struct trace_launch *launch)
{
	return launch->record.flags & LAUNCH_FOLLOWED ||
	       (may_be_hidden(translation->trace, launch->record.flags) &&
		!find_obstacle(translation, launch->path));
}

static void add_program(struct translation *translation, struct map *positions, const char *path,
			uint8_t flags, uint64_t count)
{
	struct run *run = translation->run;

	if (flags == LAUNCH_INTO_ANNEX)
		flags = LAUNCH_NO_OBSTACLE;

	uint64_t key = text_hash(TEXT_HASH_SEED + flags, path, strlen(path)) | 1;

	if (!map_get(positions, key)) {
		unsigned found = flags == LAUNCH_NO_OBSTACLE ? find_obstacle(translation, path) : 0;

		ARRAY_ADD(&run->unrecorded,
			  (struct unrecorded){ memory_copy_string(path), 0, found ?: flags });
		map_set(positions, key, run->unrecorded.count);
	}
	run->unrecorded.items[map_get(positions, key) - 1].count += count;
}

/* No pid is left by which to look for these in an annex, so there only their file can tell. */
static void add_counted(struct translation *translation, struct map *positions,
			const struct trace_unrecorded *program)
{
	if (program->count && (program->record.flags != LAUNCH_INTO_ANNEX ||
			       find_obstacle(translation, program->path)))
		add_program(translation, positions, program->path, program->record.flags,
			    program->count);
}

void unrecorded_find(struct translation *translation)
{
	const struct trace *trace = translation->trace;
	AUTO_ARRAY pid_event_array events = { 0 };
	AUTO_ARRAY pid_event_array missing = { 0 };
	AUTO_MAP struct map positions = { 0 };

	ARRAY_EACH(catalog, &trace->catalogs)
		list_pid_events(*catalog, &events);
	ARRAY_SORT(&events, compare_pid_events);
	for (size_t i = 0; i < events.count; i++) {
		const struct pid_event *event = &events.items[i];

		if (event->launch &&
		    (i + 1 == events.count || !follows(translation->run, event, event + 1)) &&
		    !unrecorded_excludes(translation, event->launch))
			ARRAY_ADD(&missing, *event);
	}
	ARRAY_SORT(&missing, compare_times);
	ARRAY_EACH(event, &missing)
		add_program(translation, &positions, event->launch->path,
			    event->launch->record.flags, 1);
	ARRAY_EACH(catalog, &trace->catalogs)
		ARRAY_EACH(program, &(*catalog)->unrecorded)
			add_counted(translation, &positions, *program);
}
