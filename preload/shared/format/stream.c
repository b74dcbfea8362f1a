#include "shared/format/stream.h"

#define FIRST_BLOCK_BYTES 1024
#define LARGEST_USUAL_BLOCK_BYTES (128 << 10)

static size_t whole_words(size_t bytes)
{
	return (bytes + WORD_BYTES - 1) / WORD_BYTES;
}

/* Blocks double, so that a short stream wastes little and a long one seldom allocates. */
static size_t next_block_bytes(const struct trace_block *last, size_t record_bytes)
{
	size_t bytes = last ? 2 * (sizeof(*last) + last->capacity_bytes) : FIRST_BLOCK_BYTES;

	if (bytes > LARGEST_USUAL_BLOCK_BYTES)
		bytes = LARGEST_USUAL_BLOCK_BYTES;
	while (bytes < sizeof(*last) + record_bytes)
		bytes *= 2;
	return bytes;
}

static struct trace_block *add_block(const struct stream *stream, struct trace_block *last,
				     size_t record_bytes)
{
	size_t bytes = next_block_bytes(last, record_bytes);
	uint64_t offset = stream->store->allocate(stream->store, bytes);

	if (!offset)
		return NULL;

	struct trace_block *block = store_at(stream->store, offset);

	block->capacity_bytes = bytes - sizeof(*block);
	/* Pairs with a reader following the chain: the block has its size before it is named. */
	__atomic_store_n(last ? &last->next : stream->first_block, offset, __ATOMIC_RELEASE);
	*stream->last_block = offset;
	return block;
}

void *stream_reserve(const struct stream *stream, enum trace_record_kind kind, size_t bytes)
{
	if (bytes > TRACE_MAX_RECORD_BYTES)
		return NULL;
	bytes = whole_words(bytes) * WORD_BYTES;

	struct trace_block *block =
		*stream->last_block ? store_at(stream->store, *stream->last_block) : NULL;

	if (!block || block->capacity_bytes - block->used_bytes < bytes)
		block = add_block(stream, block, bytes);
	if (!block)
		return NULL;

	struct trace_record *record = (void *)((char *)(block + 1) + block->used_bytes);

	*record = (struct trace_record){ .kind = kind, .words = bytes / WORD_BYTES };
	return record;
}

uint64_t stream_publish(const struct stream *stream, const struct trace_record *record)
{
	struct trace_block *block = store_at(stream->store, *stream->last_block);
	uint32_t start = block->used_bytes;

	/* Pairs with a reader's load of used_bytes: the record is whole before it is counted. */
	__atomic_store_n(&block->used_bytes, start + record->words * WORD_BYTES, __ATOMIC_RELEASE);
	return *stream->last_block + sizeof(*block) + start;
}
