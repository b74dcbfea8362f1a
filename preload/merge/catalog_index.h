/*
 * Finds the objects, definitions, sites and stacks of another process by their numbers, among them
 * those that it inherited. All zeros is an empty index. Use it only inside a critical section.
 */
#ifndef TSCPROF_MERGE_CATALOG_INDEX_H
#define TSCPROF_MERGE_CATALOG_INDEX_H

#include "shared/fold/fold.h"
#include "space/stream_walk.h"

static inline bool record_is_numbered(unsigned kind)
{
	return kind <= RECORD_SITE || kind == RECORD_STACK;
}

struct catalog_entry {
	struct trace_record *record;
	/* The index's user may note here what the record is called in one summary. */
	const void *summary;
	uint32_t number;
};

struct catalog_index {
	struct scratch_array levels; /* the process's own catalog, after those of its ancestors */
	size_t unread_level;
	uint64_t offset; /* of the record that was read last */
	bool has_migrants;
	bool has_failed; /* for lack of memory */
};

/* Keeps what it has read of the ancestors that the last process shares with this one. */
void catalog_index_aim(struct catalog_index *index, uint64_t process);
void catalog_index_deinit(struct catalog_index *index);

/* Reads one more record, of any kind. Returns NULL at the end, or after a failure. */
struct trace_record *catalog_index_read(struct catalog_index *index);

/* Returns NULL for a number that names nothing. */
struct catalog_entry *catalog_index_find(const struct catalog_index *index,
					 enum trace_record_kind kind, uint32_t number);

/* How many records of that kind have been read of the process's own catalog. */
uint32_t catalog_index_count(const struct catalog_index *index, enum trace_record_kind kind);

struct fold_site catalog_index_describe(const struct catalog_index *index, uint32_t site);

#endif
