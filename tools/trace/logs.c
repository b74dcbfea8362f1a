#include "trace/logs.h"
#include "shared/format/space_word.h"

#define UNIT_BYTES TRACE_SPACE_UNIT_BYTES
#define SEARCH_BYTES (256 * UNIT_BYTES)
/* A log's links, without its fold. */
#define HEAD_BYTES offsetof(struct trace_log, states)

static bool is_allocation(uint64_t offset)
{
	return offset % UNIT_BYTES == 0;
}

/*
 * Recognises a log by its links: they are aligned, and one leads to a block that begins a thread.
 */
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
	       (record_bytes(&first.record) == sizeof(struct trace_thread) ||
		record_bytes(&first.record) == TRACE_LEAST_THREAD_BYTES);
}

/* A killed run's file is mostly a hole. */
static uint64_t next_data(const struct trace_file *file, uint64_t offset)
{
	off_t found = lseek(file->descriptor, (off_t)(file->base + offset), SEEK_DATA);

	return found < 0 ? file->bytes : space_whole_units(found - file->base);
}

static void search(const struct trace_file *file, const struct map *listed, offset_array *offsets)
{
	AUTO_FREE char *chunk = memory_zeroed(SEARCH_BYTES, 1);
	AUTO_ARRAY offset_array found = { 0 };

	for (uint64_t start = next_data(file, TRACE_LEAST_HEADER_BYTES); start < file->bytes;
	     start = next_data(file, start + SEARCH_BYTES)) {
		size_t bytes = trace_file_read_some(file, start, chunk, SEARCH_BYTES);

		for (size_t at = 0; at + HEAD_BYTES <= bytes; at += UNIT_BYTES)
			if (looks_like_log(file, chunk + at, start + at) &&
			    !map_get(listed, start + at))
				ARRAY_ADD(&found, start + at);
	}
	while (found.count)
		ARRAY_ADD(offsets, found.items[--found.count]);
}

void logs_find(struct trace *trace, offset_array *offsets)
{
	struct trace_file *file = &trace->file;
	struct map listed = { 0 };
	uint64_t offset = trace->header.last_log;

	for (uint64_t previous; offset && is_allocation(offset) && !map_get(&listed, offset) &&
				trace_file_read(file, offset + offsetof(struct trace_log, previous),
						&previous, sizeof(previous));
	     offset = previous) {
		map_set(&listed, offset, true);
		ARRAY_ADD(offsets, offset);
	}
	if (offset) {
		trace_file_damaged(file, "log", offset);
		search(file, &listed, offsets);
	}
	map_deinit(&listed);
}
