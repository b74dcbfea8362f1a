/*
 * The catalog of a summary process, which holds once whatever the merged processes' catalogs held.
 * Only the owner of the merge log uses it.
 */
#ifndef TSCPROF_MERGE_SUMMARY_CATALOG_H
#define TSCPROF_MERGE_SUMMARY_CATALOG_H

#include "merge/catalog_index.h"

struct summary_catalog {
	struct catalog_index index;
	struct word_table records; /* offsets, by what the records say */
	struct stream stream;
	uint64_t last_block;
};

void summary_catalog_init(struct summary_catalog *catalog, uint64_t process);
void summary_catalog_deinit(struct summary_catalog *catalog);

/* Reads one more record. It must have returned false before anything is looked up. */
bool summary_catalog_recall(struct summary_catalog *catalog);

/*
 * These find the summary's counterpart of a record in `source`, and add it if it is new, with a
 * count of 0. They return its offset and its number, or 0 if there is no room.
 */
uint64_t summary_catalog_take(struct summary_catalog *catalog, const struct catalog_index *source,
			      const struct trace_record *record);
uint32_t summary_catalog_renumber(struct summary_catalog *catalog,
				  const struct catalog_index *source, enum trace_record_kind kind,
				  uint32_t number);

#endif
