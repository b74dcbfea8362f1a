#include "annotate/sampler/tracker.h"
#include "annotate/sampler/address_space.h"
#include "annotate/sampler/perf_records.h"
#include "base/now.h"
#include <string.h>
#include <sys/stat.h>

struct tracked_process {
	uint32_t thread_count;
	struct address_space space;
};

static struct tracked_process *find_process(const struct tracker *tracker, uint32_t pid)
{
	return map_get_pointer(&tracker->processes, map_pair(0, pid));
}

static void destroy_process(struct tracked_process *process)
{
	ARRAY_FREE(&process->space.mappings);
	free(process);
}

/* A fork or an exec leaves one thread, and nothing of what had this pid before. */
static struct tracked_process *begin_process(struct tracker *tracker, uint32_t pid)
{
	struct tracked_process *process = find_process(tracker, pid);

	if (!process) {
		process = memory_zeroed(1, sizeof(*process));
		map_set_pointer(&tracker->processes, map_pair(0, pid), process);
	}
	process->thread_count = 1;
	process->space.mappings.count = 0;
	return process;
}

static void take_fork(struct tracker *tracker, const struct perf_task *task)
{
	struct tracked_process *parent = find_process(tracker, task->parent_pid);

	if (parent && task->pid == task->parent_pid) {
		parent->thread_count++;
		return;
	}

	struct tracked_process *child = begin_process(tracker, task->pid);

	for (size_t i = 0; parent && i < parent->space.mappings.count; i++)
		ARRAY_ADD(&child->space.mappings, parent->space.mappings.items[i]);
}

static void take_exit(struct tracker *tracker, const struct perf_task *task)
{
	struct tracked_process *process = find_process(tracker, task->pid);

	if (!process || --process->thread_count)
		return;
	map_set_pointer(&tracker->processes, map_pair(0, task->pid), NULL);
	destroy_process(process);
}

/* A file that has changed since it was mapped gets no identity, and so matches nothing. */
static struct trace_file_identity identity_by_status(const char *path, uint64_t mapped_ns)
{
	struct stat status;

	if (*path != '/' || stat(path, &status) ||
	    clock_ns(CLOCK_REALTIME) - timespec_ns(status.st_ctim) < now_ns() - mapped_ns)
		return (struct trace_file_identity){ 0 };
	return (struct trace_file_identity){ .file_bytes = status.st_size,
					     .modified_ns = timespec_ns(status.st_mtim) };
}

static struct trace_file_identity identity_of(const struct perf_mapping *mapping)
{
	if (!(mapping->header.misc & MAPPING_HAS_BUILD_ID) || !mapping->build_id_bytes)
		return identity_by_status(mapping->path, perf_record_time_ns(&mapping->header));

	struct trace_file_identity identity = { .build_id_bytes = mapping->build_id_bytes };

	memcpy(identity.build_id, mapping->build_id, mapping->build_id_bytes);
	return identity;
}

/* The kernel's names for what is no file begin with // or [. */
static bool names_file(const char *path)
{
	return (path[0] == '/' && path[1] != '/') || !strcmp(path, "[vdso]");
}

static void take_mapping(struct tracker *tracker, const struct perf_mapping *mapping)
{
	struct tracked_process *process =
		find_process(tracker, mapping->pid) ?: begin_process(tracker, mapping->pid);
	struct code_mapping code = { mapping->start, mapping->start + mapping->bytes,
				     mapping->file_offset, NULL };

	if (names_file(mapping->path))
		code.file = harvest_file(tracker->harvest, mapping->path, identity_of(mapping));
	address_space_map(&process->space, code);
}

/* A line reads: START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void adopt_mapping(struct tracker *tracker, struct tracked_process *process, char *line)
{
	struct code_mapping code = { .start = strtoull(line, &line, 16) };

	code.end = strtoull(line + 1, &line, 16);
	if (strlen(line) < sizeof(" r-xp") || line[strlen(" r-")] != 'x')
		return;
	code.file_offset = strtoull(line + strlen(" r-xp"), &line, 16);
	line += strcspn(line, "/[");
	line[strcspn(line, "\n")] = '\0';
	if (!names_file(line))
		return;
	code.file = harvest_file(tracker->harvest, line, identity_by_status(line, now_ns()));
	address_space_map(&process->space, code);
}

void tracker_adopt(struct tracker *tracker, uint32_t pid, uint32_t thread_count)
{
	struct tracked_process *process = begin_process(tracker, pid);
	AUTO_FREE char *path = memory_format("/proc/%u/maps", pid);
	AUTO_FCLOSE FILE *maps = fopen(path, "re");
	AUTO_FREE char *line = NULL;

	process->thread_count = thread_count;
	for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;)
		adopt_mapping(tracker, process, line);
}

/* The instructions that patches have moved run among the preload's variables, behind its code. */
#define PRELOAD_VARIABLES_BYTES (48 << 20)

static const struct code_mapping *mapping_at(const struct address_space *space, uint64_t address)
{
	const struct code_mapping *mapping = address_space_find(space, address);
	const struct code_mapping *below = mapping ? NULL : address_space_below(space, address);

	return below && address - below->end < PRELOAD_VARIABLES_BYTES &&
			       !strcmp(basename(below->file->path), "libtscprof.so")
		       ? below
		       : mapping;
}

static void take_sample(struct tracker *tracker, const struct perf_sample *sample)
{
	const struct tracked_process *process = find_process(tracker, sample->pid);
	const struct code_mapping *mapping =
		process ? mapping_at(&process->space, sample->address) : NULL;
	size_t event = tracker->event_by_id ? map_get(tracker->event_by_id, sample->event_id) : 1;

	/* A process that ended as it was adopted has no mappings, which is not generated code. */
	if (!tracker->event_by_id && (!process || !process->space.mappings.count))
		return;
	if (event && !tracker->is_paused)
		harvest_count(tracker->harvest, event - 1, mapping ? mapping->file : NULL,
			      mapping ? sample->address - mapping->start + mapping->file_offset
				      : 0);
}

void tracker_take(void *context, const struct perf_event_header *record)
{
	struct tracker *tracker = context;
	const void *body = record;

	tracker->sample_count += record->type == PERF_RECORD_SAMPLE;
	tracker->other_count += record->type != PERF_RECORD_SAMPLE;
	if (record->type == PERF_RECORD_SAMPLE)
		take_sample(tracker, body);
	else if (record->type == PERF_RECORD_MMAP2)
		take_mapping(tracker, body);
	else if (record->type == PERF_RECORD_FORK)
		take_fork(tracker, body);
	else if (record->type == PERF_RECORD_EXIT)
		take_exit(tracker, body);
	else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
		begin_process(tracker, ((const struct perf_task *)body)->pid);
	else if (record->type == PERF_RECORD_LOST)
		tracker->harvest->lost += ((const struct perf_lost *)body)->count;
	else if (record->type == PERF_RECORD_THROTTLE)
		tracker->harvest->sampling.record.id++;
}

void tracker_deinit(struct tracker *tracker)
{
	const struct word_table *table = &tracker->processes.table;

	for (size_t i = 0; table->count && i <= table->mask; i++)
		if (table->entries[i].value)
			destroy_process((struct tracked_process *)table->entries[i].value);
	map_deinit(&tracker->processes);
}
