#include "space/stream_walk.h"
#include "arch/arch.h"

struct trace_record *stream_walk_next(struct stream_walk *walk)
{
	for (;;) {
		const struct trace_block *block = walk->block ? space_at(walk->block) : NULL;
		/* Pairs with add_block(). A block that has a next one gets no more records. */
		uint64_t next =
			__atomic_load_n(block ? &block->next : walk->first_block, __ATOMIC_ACQUIRE);

		/* Pairs with stream_publish(). */
		if (block &&
		    walk->done_bytes < __atomic_load_n(&block->used_bytes, __ATOMIC_ACQUIRE)) {
			walk->offset = walk->block + sizeof(*block) + walk->done_bytes;

			struct trace_record *record = space_at(walk->offset);

			walk->done_bytes += record->words * WORD_BYTES;
			return record;
		}
		if (!next || (walk->has_failed = !space_catch_up()))
			return NULL;
		walk->block = next;
		walk->done_bytes = 0;
	}
}

/*
 * The writer may have linked a new block and not stored `last_block`, or written a record and not
 * published it.
 */
void stream_mend(const struct stream *stream)
{
	struct trace_block *block = NULL;

	for (uint64_t next = *stream->last_block ?: *stream->first_block; next; next = block->next)
		block = space_at(*stream->last_block = next);
	if (block)
		arch_clear((char *)(block + 1) + block->used_bytes,
			   block->capacity_bytes - block->used_bytes);
}

void stream_free(uint64_t first_block)
{
	for (uint64_t offset = first_block; offset;) {
		struct trace_block block = *(struct trace_block *)space_at(offset);

		space_free(offset, sizeof(block) + block.capacity_bytes);
		offset = block.next;
	}
}
