#include "base/intern.h"
#include "base/hash.h"

struct intern_entry {
	UT_hash_handle hh;
	uint64_t item[];
};

void intern_deinit(struct intern_table *table)
{
	HASH_DESTROY(table->entries, free);
	ARRAY_FREE(&table->items);
}

void *intern_item(struct intern_table *table, const void *key, size_t key_bytes, size_t item_bytes,
		  bool *is_new)
{
	struct intern_entry *entry;
	unsigned hash;

	HASH_VALUE(key, key_bytes, hash);
	HASH_FIND_BYHASHVALUE(hh, table->entries, key, key_bytes, hash, entry);
	if (is_new)
		*is_new = !entry;
	if (entry)
		return entry->item;

	entry = memory_zeroed(1, sizeof(*entry) + item_bytes);
	memcpy(entry->item, key, key_bytes);
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, table->entries, entry->item, key_bytes, hash, entry);
	ARRAY_ADD(&table->items, (void *)entry->item);
	return entry->item;
}

const char *intern_string(struct intern_table *table, const char *string, size_t limit)
{
	size_t bytes = strnlen(string, limit);

	return intern_item(table, string, bytes, bytes + 1, NULL);
}
