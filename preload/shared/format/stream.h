/* Appends records to a chain of blocks in a trace. One writer per stream. */
#ifndef TSCPROF_SHARED_FORMAT_STREAM_H
#define TSCPROF_SHARED_FORMAT_STREAM_H

#include "shared/format/trace_format.h"
#include <stdbool.h>
#include <stddef.h>

/* Memory that is addressed by offsets: the mapped trace, or a reader's stand-in for it. */
struct store {
	/* May change in allocate(), but pointers made from an earlier base stay valid. */
	char *base;
	/* Returns the offset of zeroed bytes, or 0. */
	uint64_t (*allocate)(struct store *store, size_t bytes);
	/*
	 * Optional, as a pair, for what would take long to allocate at once. Each piece of the
	 * bytes must be backed before it is touched.
	 */
	uint64_t (*allocate_unbacked)(size_t bytes);
	bool (*back)(uint64_t offset, size_t bytes);
};

static inline void *store_at(const struct store *store, uint64_t offset)
{
	return __atomic_load_n(&store->base, __ATOMIC_RELAXED) + offset;
}

struct stream {
	struct store *store;
	uint64_t *first_block;
	uint64_t *last_block;
};

/*
 * Returns zeroed room for a record of at least `bytes`, with its kind and size set, or NULL.
 * Readers see nothing of it until stream_publish(), and it must be published before the next.
 */
void *stream_reserve(const struct stream *stream, enum trace_record_kind kind, size_t bytes);

/* Returns the record's offset. */
uint64_t stream_publish(const struct stream *stream, const struct trace_record *record);

#endif
