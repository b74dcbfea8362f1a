/* Copies of a trace's blocks, and the records in them. */
#ifndef TSCPROF_TOOLS_TRACE_RECORDS_H
#define TSCPROF_TOOLS_TRACE_RECORDS_H

#include "base/array.h"
#include "base/cursor.h"
#include "trace/file.h"

/* A copy of some bytes of the file, aligned for any record. */
struct extent {
	uint64_t offset;
	size_t bytes;
	char *data;
};

typedef ARRAY(struct extent) extent_array;

void extents_free(extent_array *extents);

/*
 * Copies the records of the block at `*next`, and moves `*next` on. Returns false at the end of
 * the chain, or where it is damaged. The caller frees the data.
 */
bool block_read(struct trace_file *file, uint64_t *next, struct extent *records);

/* Appends every block of a chain. */
void chain_read(struct trace_file *file, uint64_t first_block, extent_array *blocks);

/*
 * Fills the empty array with a thread's record, as if that were a block, and then its results. It
 * stays empty if the record is vacant, or changed hands meanwhile. From version 3.
 */
void thread_read(struct trace_file *file, uint64_t offset, extent_array *blocks);

struct record_walk {
	struct trace_file *file;
	const struct extent *next_block;
	size_t blocks_left;
	struct cursor block;
	uint64_t block_end_offset;
	uint64_t offset; /* in the file, of the record that was returned last */
};

struct record_walk record_walk_over(struct trace_file *file, const struct extent *blocks,
				    size_t count);

/*
 * Returns the next record, or NULL after the last. It is at least as large as its kind's struct,
 * and a NUL ends each of its strings. A block is left at its first unsound record.
 */
struct trace_record *record_next(struct record_walk *walk);

/* A copy, with zeros for the fields that a short record lacks. A NUL ends its name. */
struct trace_thread record_as_thread(const struct trace_record *record);

static inline size_t record_bytes(const struct trace_record *record)
{
	return record->words * sizeof(uint64_t);
}

#endif
