/* Sorts any number of items in little memory, by way of a temporary file once they are many. */
#ifndef TSCPROF_TOOLS_BASE_SORTER_H
#define TSCPROF_TOOLS_BASE_SORTER_H

#include "base/array.h"
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>

/* Set the members before the blank line, and zero the rest. */
struct sorter {
	size_t item_bytes;
	size_t batch_items; /* held in memory at once */
	int (*compare)(const void *left, const void *right);
	uint64_t limit;	 /* Only this many are wanted; 0 for all. */
	bool wants_last; /* They are the greatest, not the least. */

	char *batch;
	size_t batch_count;
	FILE *file;
	uint64_t filed_count;
	ARRAY(struct filed_batch) batches;
};

/* One batch in the file. */
struct filed_batch {
	uint64_t next; /* These two count the file's items. */
	uint64_t end;
	char *buffer;
	size_t buffered;
	size_t taken;
};

void sorter_deinit(struct sorter *sorter);
struct error *sorter_add(struct sorter *sorter, const void *item);

/* Visits the items, least first, until `visit` returns false. Call it once. */
struct error *sorter_drain(struct sorter *sorter, bool (*visit)(void *context, const void *item),
			   void *context);

#endif
