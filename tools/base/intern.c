#include "base/intern.h"
#include "base/memory.h"
#include "shared/text/text.h"
#include <string.h>

struct intern_entry {
	struct intern_entry *next; /* with the same hash */
	size_t key_bytes;
	uint64_t item[];
};

void intern_deinit(struct intern_table *table)
{
	ARRAY_EACH(item, &table->items)
		free((char *)*item - offsetof(struct intern_entry, item));
	ARRAY_FREE(&table->items);
	map_deinit(&table->by_hash);
}

uint64_t intern_hash(const void *key, size_t key_bytes)
{
	const char *at = key;
	uint64_t hash = TEXT_HASH_SEED;

	for (uint64_t word; key_bytes >= sizeof(word); key_bytes -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = word_hash(hash ^ word);
		at += sizeof(word);
	}
	return word_hash(text_hash(hash, at, key_bytes)) ?: 1;
}

void *intern_item(struct intern_table *table, const void *key, size_t key_bytes, size_t item_bytes,
		  bool *is_new)
{
	uint64_t hash = intern_hash(key, key_bytes);
	struct intern_entry *first = map_get_pointer(&table->by_hash, hash);
	struct intern_entry *entry = first;

	while (entry && (entry->key_bytes != key_bytes || memcmp(entry->item, key, key_bytes) != 0))
		entry = entry->next;
	if (is_new)
		*is_new = !entry;
	if (entry)
		return entry->item;

	entry = memory_zeroed(1, sizeof(*entry) + item_bytes);
	entry->next = first;
	entry->key_bytes = key_bytes;
	memcpy(entry->item, key, key_bytes);
	map_set_pointer(&table->by_hash, hash, entry);
	ARRAY_ADD(&table->items, (void *)entry->item);
	return entry->item;
}

const char *intern_string(struct intern_table *table, const char *string, size_t limit)
{
	size_t bytes = strnlen(string, limit);

	return intern_item(table, string, bytes, bytes + 1, NULL);
}
