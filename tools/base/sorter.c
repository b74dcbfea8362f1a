#include "base/sorter.h"
#include "base/directory.h"
#include <errno.h>
#include <string.h>

#define BUFFERED_ITEMS 64

void sorter_deinit(struct sorter *sorter)
{
	ARRAY_EACH(batch, &sorter->batches)
		free(batch->buffer);
	ARRAY_FREE(&sorter->batches);
	cleanup_stream(&sorter->file);
	free(sorter->batch);
}

static struct error *file_error(void)
{
	return error_from_errno(errno, "cannot sort in %s (TMPDIR)", directory_temporary());
}

/* tmpfile() would ignore TMPDIR, and /tmp is often too small. */
static FILE *open_temporary_file(void)
{
	AUTO_FREE char *path = memory_format("%s/tscreport.XXXXXX", directory_temporary());
	int descriptor = mkstemp(path);

	if (descriptor < 0)
		return NULL;
	unlink(path);
	return memory_check(fdopen(descriptor, "w+"));
}

static void sort_batch(struct sorter *sorter)
{
	if (!sorter->batch_count)
		return;
	qsort(sorter->batch, sorter->batch_count, sorter->item_bytes, sorter->compare);
	if (!sorter->limit || sorter->batch_count <= sorter->limit)
		return;
	if (sorter->wants_last)
		memmove(sorter->batch,
			sorter->batch + (sorter->batch_count - sorter->limit) * sorter->item_bytes,
			sorter->limit * sorter->item_bytes);
	sorter->batch_count = sorter->limit;
}

static struct error *file_batch(struct sorter *sorter)
{
	size_t count = sorter->batch_count;

	if (!sorter->file && !(sorter->file = open_temporary_file()))
		return file_error();
	if (fwrite(sorter->batch, sorter->item_bytes, count, sorter->file) != count ||
	    fflush(sorter->file))
		return file_error();
	ARRAY_ADD(&sorter->batches,
		  (struct filed_batch){
			  .next = sorter->filed_count,
			  .end = sorter->filed_count + count,
			  .buffer = memory_zeroed(BUFFERED_ITEMS, sorter->item_bytes) });
	sorter->filed_count += count;
	sorter->batch_count = 0;
	return NULL;
}

struct error *sorter_add(struct sorter *sorter, const void *item)
{
	if (!sorter->batch)
		sorter->batch = memory_resize(NULL, sorter->batch_items, sorter->item_bytes);
	memcpy(sorter->batch + sorter->batch_count++ * sorter->item_bytes, item,
	       sorter->item_bytes);
	if (sorter->batch_count < sorter->batch_items)
		return NULL;
	sort_batch(sorter);
	return sorter->batch_count > sorter->batch_items / 2 ? file_batch(sorter) : NULL;
}

static const void *head_of(const struct sorter *sorter, size_t index)
{
	const struct filed_batch *batch = &sorter->batches.items[index];

	return batch->buffer + batch->taken * sorter->item_bytes;
}

/* The batches form a heap, with the least head first. */
static void sift_down(struct sorter *sorter, size_t parent)
{
	struct filed_batch *batches = sorter->batches.items;

	for (size_t child; (child = 2 * parent + 1) < sorter->batches.count; parent = child) {
		if (child + 1 < sorter->batches.count &&
		    sorter->compare(head_of(sorter, child + 1), head_of(sorter, child)) < 0)
			child++;
		if (sorter->compare(head_of(sorter, parent), head_of(sorter, child)) <= 0)
			return;

		struct filed_batch sunk = batches[parent];

		batches[parent] = batches[child];
		batches[child] = sunk;
	}
}

/* Gives the batch a next head, or removes it. */
static struct error *advance(struct sorter *sorter, size_t index)
{
	struct filed_batch *batch = &sorter->batches.items[index];
	uint64_t left = batch->end - batch->next;

	if (++batch->taken >= batch->buffered) {
		batch->taken = 0;
		batch->buffered = left < BUFFERED_ITEMS ? left : BUFFERED_ITEMS;

		ssize_t bytes = batch->buffered * sorter->item_bytes;

		if (pread(fileno(sorter->file), batch->buffer, bytes,
			  batch->next * sorter->item_bytes) != bytes)
			return file_error();
		batch->next += batch->buffered;
	}
	if (!batch->buffered) {
		free(TAKE(batch->buffer));
		*batch = sorter->batches.items[--sorter->batches.count];
	}
	sift_down(sorter, index);
	return NULL;
}

struct error *sorter_drain(struct sorter *sorter, bool (*visit)(void *context, const void *item),
			   void *context)
{
	sort_batch(sorter);
	if (!sorter->file) {
		for (size_t i = 0; i < sorter->batch_count; i++)
			if (!visit(context, sorter->batch + i * sorter->item_bytes))
				break;
		return NULL;
	}

	struct error *error = sorter->batch_count ? file_batch(sorter) : NULL;
	uint64_t count = sorter->filed_count;
	uint64_t unwanted = sorter->limit && count > sorter->limit ? count - sorter->limit : 0;
	uint64_t first = sorter->wants_last ? unwanted : 0;

	for (size_t i = sorter->batches.count; i && !error; i--)
		error = advance(sorter, i - 1);
	for (uint64_t i = 0; i < first + count - unwanted && !error; i++) {
		if (i >= first && !visit(context, head_of(sorter, 0)))
			break;
		error = advance(sorter, 0);
	}
	return error;
}
