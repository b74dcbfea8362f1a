#include "profile/registry_cache.h"
#include "base/hash.h"

#define CACHE_ENTRIES 8192

struct cache_entry {
	const struct intern_table *table;
	void *item;
	uint32_t key_bytes;
	uint32_t serial; /* of the registry, since a later one may have the same address */
};

struct cache_lookup cache_find(const struct registry *registry, const struct intern_table *table,
			       const void *key, size_t key_bytes)
{
	static __thread struct cache_entry entries[CACHE_ENTRIES];
	unsigned hash;

	HASH_VALUE(key, key_bytes, hash);

	struct cache_entry *entry = &entries[hash % CACHE_ENTRIES];

	if (!entry->item || entry->table != table || entry->serial != registry->serial ||
	    entry->key_bytes != key_bytes || memcmp(entry->item, key, key_bytes) != 0)
		*entry = (struct cache_entry){ table, NULL, key_bytes, registry->serial };
	return (struct cache_lookup){ entry, entry->item };
}

void *cache_keep(struct cache_lookup lookup, void *item)
{
	return lookup.entry->item = item;
}
