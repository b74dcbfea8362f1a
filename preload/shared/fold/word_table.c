#include "shared/fold/word_table.h"
#include <string.h>

#define FIRST_BYTES 512
/* Beyond this, clearing a table for each short thread would cost more than a new one. */
#define KEPT_BYTES (16 << 10)

/* Up to this size, fewer collisions are worth twice the memory. */
#define SPARSE_BYTES (256 << 10)

/* A growing table copies this many entries with each new key, so that no addition takes long. */
#define COPIED_PER_KEY 256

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
	if (table->larger)
		allocator->release(table->larger, 2 * table_bytes(table));
	word_table_init(table);
}

void word_table_clear(struct word_table *table, const struct scratch_allocator *allocator)
{
	if (table_bytes(table) > KEPT_BYTES || table->larger)
		word_table_deinit(table, allocator);
	else if (table->count)
		memset(table->entries, 0, table_bytes(table));
	table->count = 0;
}

/* Returns the entry's index. */
static uint64_t place(const struct word_table *table, struct word_entry entry)
{
	uint64_t index = word_table_entry(table, entry.key) - table->entries;

	table->entries[index] = entry;
	return index;
}

static struct word_table larger_table(const struct word_table *table)
{
	uint64_t mask =
		table->mask ? 2 * table->mask + 1 : FIRST_BYTES / sizeof(struct word_entry) - 1;

	return (struct word_table){ .entries = table->larger,
				    .mask = mask,
				    .count = table->count,
				    .shift = __builtin_clzll(mask) };
}

/*
 * Look-ups keep to the old entries until all are copied. Both are in the order of their hashes, so
 * the pages of the new ones are touched one after another.
 */
static bool grow_a_little(struct word_table *table, const struct scratch_allocator *allocator)
{
	struct word_table larger = larger_table(table);

	if (!larger.entries && !(larger.entries = allocator->allocate(table_bytes(&larger))))
		return false;
	table->larger = larger.entries;
	for (int i = 0; i < COPIED_PER_KEY && table->copied <= table->mask; i++, table->copied++)
		if (table->entries[table->copied].key)
			place(&larger, table->entries[table->copied]);
	if (table->copied > table->mask) {
		table->larger = NULL;
		word_table_deinit(table, allocator);
		*table = larger;
	}
	return true;
}

static void store(struct word_table *table, struct word_entry entry)
{
	if (place(table, entry) < table->copied && table->larger) {
		struct word_table larger = larger_table(table);

		place(&larger, entry);
	}
}

bool word_table_add(struct word_table *table, const struct scratch_allocator *allocator,
		    uint64_t key, uint64_t value)
{
	uint64_t entries_per_key = table_bytes(table) < SPARSE_BYTES ? 4 : 2;

	if (entries_per_key * table->count >= table->mask && !grow_a_little(table, allocator))
		return false;
	store(table, (struct word_entry){ key, value });
	table->count++;
	return true;
}

bool word_table_set(struct word_table *table, const struct scratch_allocator *allocator,
		    uint64_t key, uint64_t value)
{
	if (!word_table_entry(table, key)->key)
		return word_table_add(table, allocator, key, value);
	store(table, (struct word_entry){ key, value });
	return true;
}

static void *enlarge(const struct scratch_array *array, const struct scratch_allocator *allocator,
		     size_t bytes)
{
	void *items = array->items && allocator->extend
			      ? allocator->extend(array->items, array->capacity_bytes, bytes)
			      : NULL;

	if (!items && (items = allocator->allocate(bytes)) && array->items) {
		memcpy(items, array->items, array->capacity_bytes);
		allocator->release(array->items, array->capacity_bytes);
	}
	return items;
}

void *scratch_array_add(struct scratch_array *array, const struct scratch_allocator *allocator,
			size_t item_bytes)
{
	size_t used_bytes = array->count * item_bytes;

	if (used_bytes + item_bytes > array->capacity_bytes) {
		size_t bytes = array->capacity_bytes ? 2 * array->capacity_bytes : FIRST_BYTES;

		while (bytes < used_bytes + item_bytes)
			bytes *= 2;

		void *items = enlarge(array, allocator, bytes);

		if (!items)
			return NULL;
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
