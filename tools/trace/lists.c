#include "trace/lists.h"
#include "shared/format/reference.h"
#include "shared/format/space_word.h"

#define UNIT_BYTES TRACE_SPACE_UNIT_BYTES
#define SEARCH_BYTES (256 * UNIT_BYTES)

struct list {
	const char *part;
	size_t previous_at;
	/* Takes one unit of the file. NULL where there is no telling. */
	bool (*is_member)(const struct trace_file *file, const void *head, uint64_t offset);
	offset_array *offsets;
	struct map members;
};

static bool is_allocation(uint64_t offset)
{
	return offset % UNIT_BYTES == 0;
}

/* Before version 3, its links are aligned, and one leads to a block that begins a thread. */
static bool looks_like_log(const struct trace_file *file, const void *head, uint64_t offset)
{
	const struct trace_log *log = head;
	struct {
		struct trace_block block;
		struct trace_record record;
	} first;

	return log->results > offset && log->last_results_block >= log->results &&
	       log->segments[0] > offset &&
	       is_allocation(log->previous | log->owner | log->results | log->last_results_block |
			     log->segments[0]) &&
	       trace_file_read(file, log->results, &first, sizeof(first)) &&
	       first.record.kind == RECORD_THREAD &&
	       (record_bytes(&first.record) == TRACE_VERSION_2_THREAD_BYTES ||
		record_bytes(&first.record) == TRACE_LEAST_THREAD_BYTES);
}

static bool looks_like_thread(const struct trace_file *file, const void *head, uint64_t offset)
{
	const struct trace_thread *thread = head;

	(void)file;
	return thread->record.kind == RECORD_THREAD &&
	       record_bytes(&thread->record) == sizeof(*thread) && thread->previous < offset &&
	       thread->process &&
	       is_allocation(thread->process | thread->previous | thread->log | thread->results);
}

static void add(struct list *list, uint64_t offset)
{
	if (!map_get(&list->members, offset))
		ARRAY_ADD(list->offsets, offset);
	map_set(&list->members, offset, true);
}

/* A killed run's file is mostly a hole. */
static uint64_t next_data(const struct trace_file *file, uint64_t offset)
{
	off_t found = lseek(file->descriptor, (off_t)(file->base + offset), SEEK_DATA);

	return found < 0 ? file->bytes : space_whole_units(found - file->base);
}

static void search(const struct trace_file *file, struct list *list)
{
	AUTO_FREE char *chunk = memory_zeroed(SEARCH_BYTES, 1);
	AUTO_ARRAY offset_array found = { 0 };

	for (uint64_t start = next_data(file, TRACE_LEAST_HEADER_BYTES); start < file->bytes;
	     start = next_data(file, start + SEARCH_BYTES)) {
		size_t bytes = trace_file_read_some(file, start, chunk, SEARCH_BYTES);

		for (size_t at = 0; at + UNIT_BYTES <= bytes; at += UNIT_BYTES)
			if (list->is_member(file, chunk + at, start + at))
				ARRAY_ADD(&found, start + at);
	}
	while (found.count)
		add(list, found.items[--found.count]);
}

/* Returns whether the list was whole. */
static bool follow(struct trace_file *file, uint64_t offset, struct list *list)
{
	for (uint64_t previous;
	     offset && is_allocation(offset) && !map_get(&list->members, offset) &&
	     trace_file_read(file, offset + list->previous_at, &previous, sizeof(previous));
	     offset = previous)
		add(list, offset);
	if (!offset)
		return true;
	if (list->is_member)
		search(file, list);
	return trace_file_damaged(file, list->part, offset);
}

void lists_find(struct trace *trace, offset_array *logs, offset_array *threads)
{
	struct trace_file *file = &trace->file;
	struct list log_list = { "log", offsetof(struct trace_log, previous),
				 trace->header.version < 3 ? looks_like_log : NULL,
				 .offsets = logs };
	struct list thread_list = { "thread", offsetof(struct trace_thread, previous),
				    looks_like_thread, .offsets = threads };

	follow(file, trace->header.last_thread, &thread_list);
	if (!follow(file, trace->header.last_log, &log_list)) {
		ARRAY_EACH(thread, threads) {
			uint64_t log =
				trace_file_word(file, *thread + offsetof(struct trace_thread, log));

			if (log)
				add(&log_list, log);
		}
	}
	map_deinit(&log_list.members);
	map_deinit(&thread_list.members);
}

/* Before version 3 all serials are equal, and a later record lies further on in the file. */
static int compare_oldest_first(const void *left_process, const void *right_process)
{
	const struct listed_process *left = left_process;
	const struct listed_process *right = right_process;

	return COMPARE(left->record.tenancy.serial, right->record.tenancy.serial)
		       ?: COMPARE(left->reference, right->reference);
}

void lists_read_processes(struct trace_file *file, const struct trace_header *header,
			  listed_process_array *processes)
{
	AUTO_ARRAY offset_array offsets = { 0 };
	struct list list = { "process", offsetof(struct trace_process, previous),
			     .offsets = &offsets };
	struct trace_process record;

	follow(file, header->last_process, &list);
	ARRAY_EACH(offset, &offsets) {
		if (!process_read(file, header, *offset, &record))
			trace_file_damaged(file, list.part, *offset);
		else if (!serial_is_vacant(record.tenancy.serial))
			ARRAY_ADD(processes,
				  (struct listed_process){
					  reference_to(*offset, record.tenancy.serial), record });
	}
	ARRAY_SORT(processes, compare_oldest_first);
	map_deinit(&list.members);
}
