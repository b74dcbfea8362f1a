#include "shared/fold/word_table.h"
#include <string.h>

#define FIRST_BYTES 512
/* Beyond this, clearing a table for each short thread would cost more than a new one. */
#define KEPT_BYTES (16 << 10)

/* Up to this size, fewer collisions are worth twice the memory. */
#define SPARSE_BYTES (256 << 10)

/* Stands in for an empty table, so that a look-up needs no test for one. */
static const struct word_entry no_entries[2];

static size_t table_bytes(const struct word_table *table)
{
	return table->mask ? (table->mask + 1) * sizeof(struct word_entry) : 0;
}

void word_table_init(struct word_table *table)
{
	*table = (struct word_table){ .entries = (struct word_entry *)no_entries, .shift = 63 };
}

void word_table_deinit(struct word_table *table, const struct scratch_allocator *allocator)
{
	if (table->mask)
		allocator->release(table->entries, table_bytes(table));
	word_table_init(table);
}

void word_table_clear(struct word_table *table, const struct scratch_allocator *allocator)
{
	if (table_bytes(table) > KEPT_BYTES)
		word_table_deinit(table, allocator);
	else if (table->count)
		memset(table->entries, 0, table_bytes(table));
	table->count = 0;
}

static void place(struct word_table *table, struct word_entry entry)
{
	uint64_t i = word_table_home(table, entry.key);

	while (table->entries[i & table->mask].key)
		i++;
	table->entries[i & table->mask] = entry;
	table->count++;
}

static bool grow(struct word_table *table, const struct scratch_allocator *allocator)
{
	size_t bytes = table->mask ? 2 * table_bytes(table) : FIRST_BYTES;
	struct word_table larger = {
		.entries = allocator->allocate(bytes),
		.mask = bytes / sizeof(struct word_entry) - 1,
	};

	if (!larger.entries)
		return false;
	larger.shift = __builtin_clzll(larger.mask);
	for (uint64_t i = 0; i <= table->mask; i++)
		if (table->entries[i].key)
			place(&larger, table->entries[i]);
	word_table_deinit(table, allocator);
	*table = larger;
	return true;
}

bool word_table_add(struct word_table *table, const struct scratch_allocator *allocator,
		    uint64_t key, uint64_t value)
{
	uint64_t entries_per_key = table_bytes(table) < SPARSE_BYTES ? 4 : 2;

	if (entries_per_key * table->count >= table->mask && !grow(table, allocator))
		return false;
	place(table, (struct word_entry){ key, value });
	return true;
}

void *scratch_array_add(struct scratch_array *array, const struct scratch_allocator *allocator,
			size_t item_bytes)
{
	size_t used_bytes = array->count * item_bytes;

	if (used_bytes + item_bytes > array->capacity_bytes) {
		size_t bytes = array->capacity_bytes ? 2 * array->capacity_bytes : FIRST_BYTES;
		void *items = allocator->allocate(bytes);

		if (!items)
			return NULL;
		if (array->items) {
			memcpy(items, array->items, used_bytes);
			allocator->release(array->items, array->capacity_bytes);
		}
		array->items = items;
		array->capacity_bytes = bytes;
	}
	array->count++;
	return (char *)array->items + used_bytes;
}

void scratch_array_deinit(struct scratch_array *array, const struct scratch_allocator *allocator)
{
	if (array->items)
		allocator->release(array->items, array->capacity_bytes);
	*array = (struct scratch_array){ 0 };
}
