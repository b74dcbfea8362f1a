#include "trace/records.h"
#include "shared/format/event.h"
#include "shared/format/reference.h"

/* A block grows only until it holds the largest record. */
#define MAX_BLOCK_BYTES (4 * TRACE_MAX_RECORD_BYTES)

static const struct record_shape {
	size_t fixed_bytes;
	unsigned strings; /* that follow the fixed part */
} shapes[] = {
	[RECORD_OBJECT] = { sizeof(struct trace_object), 1 },
	[RECORD_DEFINITION] = { sizeof(struct trace_definition), 1 },
	[RECORD_SITE] = { sizeof(struct trace_site), 0 },
	[RECORD_FINDING] = { sizeof(struct trace_finding), 2 },
	[RECORD_THREAD] = { TRACE_LEAST_THREAD_BYTES, 0 },
	[RECORD_PATH] = { sizeof(struct trace_path), 0 },
	[RECORD_CELL] = { sizeof(struct trace_cell), 0 },
	[RECORD_SLOW] = { TRACE_VERSION_2_SLOW_BYTES, 0 },
	[RECORD_STACK] = { sizeof(struct trace_stack), 0 },
	[RECORD_LOOSE] = { sizeof(struct trace_loose), 0 },
	[RECORD_SPOOL] = { sizeof(struct trace_spool), 0 },
	[RECORD_MAPPING] = { sizeof(struct trace_mapping), 1 },
	[RECORD_SAMPLES] = { sizeof(struct trace_samples), 0 },
	[RECORD_SAMPLING] = { sizeof(struct trace_sampling), 0 },
	[RECORD_HISTORY] = { sizeof(struct trace_history), 0 },
	[RECORD_LAUNCH] = { sizeof(struct trace_launch), 1 },
	[RECORD_UNRECORDED] = { sizeof(struct trace_unrecorded), 1 },
	[RECORD_TUPLE] = { sizeof(struct trace_tuple), 0 },
	[RECORD_LONG_CALL] = { sizeof(struct trace_record) + sizeof(struct trace_inner), 0 },
	[RECORD_INSIDE] = { sizeof(struct trace_inside) + sizeof(struct trace_inner), 0 },
};

void extents_free(extent_array *extents)
{
	ARRAY_EACH(extent, extents)
		free(extent->data);
	ARRAY_FREE(extents);
}

bool block_read(struct trace_file *file, uint64_t *next, struct extent *records)
{
	uint64_t offset = *next;
	struct trace_block block;

	if (!offset)
		return false;
	if (!trace_file_read(file, offset, &block, sizeof(block)) ||
	    block.used_bytes > block.capacity_bytes || block.capacity_bytes > MAX_BLOCK_BYTES)
		return trace_file_damaged(file, "block", offset);

	uint64_t bytes = sizeof(block) + block.used_bytes;

	if (!trace_file_claim(file, offset, &bytes) || bytes < sizeof(block))
		return trace_file_damaged(file, "block", offset);
	records->offset = offset + sizeof(block);
	records->data = memory_resize(NULL, bytes - sizeof(block), 1);
	records->bytes =
		trace_file_read_some(file, records->offset, records->data, bytes - sizeof(block));
	if (records->bytes != block.used_bytes)
		trace_file_damaged(file, "block", offset);
	*next = block.next;
	return true;
}

void chain_read(struct trace_file *file, uint64_t first_block, extent_array *blocks)
{
	for (struct extent records; block_read(file, &first_block, &records);)
		ARRAY_ADD(blocks, records);
}

void thread_read(struct trace_file *file, uint64_t offset, extent_array *blocks)
{
	const uint64_t serial_at = offset + offsetof(struct trace_thread, tenancy.serial);
	const uint64_t serial = trace_file_word(file, serial_at);
	AUTO_FREE struct trace_thread *thread = memory_zeroed(1, sizeof(*thread));

	if (serial_is_vacant(serial) ||
	    !trace_file_read_part(file, "thread", offset, thread, sizeof(*thread)))
		return;

	uint64_t first_block = thread->results;

	ARRAY_ADD(blocks, (struct extent){ offset, sizeof(*thread), (char *)TAKE(thread) });
	chain_read(file, first_block, blocks);
	if (trace_file_word(file, serial_at) != serial)
		extents_free(blocks);
}

struct record_walk record_walk_over(struct trace_file *file, const struct extent *blocks,
				    size_t count)
{
	return (struct record_walk){ .file = file, .next_block = blocks, .blocks_left = count };
}

static bool has_its_shape(const struct trace_record *record)
{
	if (!record->kind)
		return false;
	if (record->kind >= COUNT_OF(shapes))
		return true;

	struct cursor in = cursor_over(record, record_bytes(record));
	const struct trace_cell *cell = cursor_take(&in, shapes[record->kind].fixed_bytes);

	for (unsigned i = 0; i < shapes[record->kind].strings; i++)
		cursor_string(&in);
	if (cell && record->kind == RECORD_CELL && cell_key_kind(cell->key) == CELL_NET)
		cursor_take(&in, sizeof(struct trace_parent_cell) - sizeof(*cell));
	return !in.overrun;
}

static struct trace_record *take_record(struct cursor *block)
{
	const struct trace_record *record = cursor_take(block, sizeof(*record));

	if (!record || !record->words ||
	    !cursor_take(block, record_bytes(record) - sizeof(*record)) || !has_its_shape(record))
		return NULL;
	return (struct trace_record *)record;
}

struct trace_record *record_next(struct record_walk *walk)
{
	for (;;) {
		if (walk->block.left_bytes) {
			walk->offset = walk->block_end_offset - walk->block.left_bytes;

			struct trace_record *record = take_record(&walk->block);

			if (record)
				return record;
			trace_file_damaged(walk->file, "record", walk->offset);
			walk->block.left_bytes = 0;
		}
		if (!walk->blocks_left)
			return NULL;

		const struct extent *block = walk->next_block++;

		walk->blocks_left--;
		walk->block = cursor_over(block->data, block->bytes);
		walk->block_end_offset = block->offset + block->bytes;
	}
}

struct trace_thread record_as_thread(const struct trace_record *record)
{
	struct trace_thread thread = { 0 };

	memcpy(&thread, record,
	       record_bytes(record) < sizeof(thread) ? record_bytes(record) : sizeof(thread));
	thread.name[sizeof(thread.name) - 1] = '\0';
	return thread;
}
