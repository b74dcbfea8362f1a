/*
 * A hash table of 64-bit words and a growing array, for code that may not call an allocator of its
 * own. A look-up is one load on the usual path.
 */
#ifndef TSCPROF_SHARED_FOLD_WORD_TABLE_H
#define TSCPROF_SHARED_FOLD_WORD_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct scratch_allocator {
	void *(*allocate)(size_t bytes); /* zeroed, or NULL */
	void (*release)(void *memory, size_t bytes);
	/* Optional. Returns larger memory with the same bytes, which it has not copied, or NULL. */
	void *(*extend)(void *memory, size_t bytes, size_t new_bytes);
};

struct word_entry {
	uint64_t key; /* never 0 */
	uint64_t value;
};

struct word_table {
	struct word_entry *entries;
	uint64_t mask;
	uint64_t count;
	unsigned shift; /* leaves as many bits of a product as the mask has */

	/* While it grows: entries of twice the number, which hold the first `copied` of its own. */
	struct word_entry *larger;
	uint64_t copied;
};

void word_table_init(struct word_table *table);
void word_table_deinit(struct word_table *table, const struct scratch_allocator *allocator);
void word_table_clear(struct word_table *table, const struct scratch_allocator *allocator);

/* The key must be new. Returns false without memory. */
bool word_table_add(struct word_table *table, const struct scratch_allocator *allocator,
		    uint64_t key, uint64_t value);

/* The same for any key. */
bool word_table_set(struct word_table *table, const struct scratch_allocator *allocator,
		    uint64_t key, uint64_t value);

#define WORD_HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

static inline uint64_t word_hash(uint64_t key)
{
	/* The high half of a product depends on every bit of the key below it; swap it down. */
	return __builtin_bswap64(key * WORD_HASH_MULTIPLIER);
}

/* The top bits spread evenly spaced keys best, and cell keys are mostly that. */
static inline uint64_t word_table_home(const struct word_table *table, uint64_t key)
{
	return key * WORD_HASH_MULTIPLIER >> table->shift;
}

/* Returns the key's entry, or a free one. */
static inline const struct word_entry *word_table_entry(const struct word_table *table,
							uint64_t key)
{
	for (uint64_t i = word_table_home(table, key);; i = (i + 1) & table->mask) {
		const struct word_entry *entry = &table->entries[i];

		if (__builtin_expect(entry->key == key, 1) || !entry->key)
			return entry;
	}
}

/* Returns the key's value, or 0. */
static inline uint64_t word_table_find(const struct word_table *table, uint64_t key)
{
	return word_table_entry(table, key)->value;
}

struct scratch_array {
	void *items;
	size_t count;
	size_t capacity_bytes;
};

/* Returns a new last item, which is not zeroed, or NULL. Earlier items may move. */
void *scratch_array_add(struct scratch_array *array, const struct scratch_allocator *allocator,
			size_t item_bytes);
void scratch_array_deinit(struct scratch_array *array, const struct scratch_allocator *allocator);

#endif
