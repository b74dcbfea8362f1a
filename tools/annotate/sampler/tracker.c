#include "annotate/sampler/tracker.h"
#include "annotate/sampler/address_space.h"
#include "annotate/sampler/perf_records.h"
#include "base/hash.h"
#include "base/now.h"
#include <sys/stat.h>

struct tracked_process {
	uint32_t pid;
	uint32_t thread_count;
	struct address_space space;
	UT_hash_handle hh;
};

static struct tracked_process *find_process(const struct tracker *tracker, uint32_t pid)
{
	struct tracked_process *process;

	HASH_FIND(hh, tracker->processes, &pid, sizeof(pid), process);
	return process;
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
		process->pid = pid;
		HASH_ADD(hh, tracker->processes, pid, sizeof(pid), process);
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
	HASH_DEL(tracker->processes, process);
	destroy_process(process);
}

/* A file that has changed since it was mapped gets no identity, and so matches nothing. */
static struct trace_file_identity identity_of(const struct perf_mapping *mapping)
{
	struct trace_file_identity identity = { 0 };
	struct stat status;

	if (mapping->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID && mapping->build_id_bytes) {
		identity.build_id_bytes = mapping->build_id_bytes;
		memcpy(identity.build_id, mapping->build_id, mapping->build_id_bytes);
		return identity;
	}
	if (*mapping->path != '/' || stat(mapping->path, &status))
		return identity;
	if (clock_ns(CLOCK_REALTIME) - timespec_ns(status.st_ctim) <
	    now_ns() - perf_record_time_ns(&mapping->header))
		return identity;
	identity.file_bytes = status.st_size;
	identity.modified_ns = timespec_ns(status.st_mtim);
	return identity;
}

static void take_mapping(struct tracker *tracker, const struct perf_mapping *mapping)
{
	struct tracked_process *process =
		find_process(tracker, mapping->pid) ?: begin_process(tracker, mapping->pid);
	/* The kernel's names for what is no file begin with // or [. */
	bool is_file = (mapping->path[0] == '/' && mapping->path[1] != '/') ||
		       !strcmp(mapping->path, "[vdso]");

	address_space_map(
		&process->space,
		(struct code_mapping){ mapping->start, mapping->start + mapping->bytes,
				       mapping->file_offset,
				       is_file ? harvest_file(tracker->harvest, mapping->path,
							      identity_of(mapping))
					       : NULL });
}

static void take_sample(struct tracker *tracker, const struct perf_sample *sample)
{
	const struct tracked_process *process = find_process(tracker, sample->pid);
	const struct code_mapping *mapping =
		process ? address_space_find(&process->space, sample->address) : NULL;
	size_t event = map_get(tracker->event_by_id, sample->event_id);

	if (event && !tracker->is_paused)
		harvest_count(tracker->harvest, event - 1, mapping ? mapping->file : NULL,
			      mapping ? sample->address - mapping->start + mapping->file_offset
				      : 0);
}

void tracker_take(void *context, const struct perf_event_header *record)
{
	struct tracker *tracker = context;
	const void *body = record;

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
	HASH_DESTROY(tracker->processes, destroy_process);
}
