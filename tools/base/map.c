#include "base/map.h"
#include "base/memory.h"

static void *allocate(size_t bytes)
{
	return memory_zeroed(1, bytes);
}

static void release(void *memory, size_t bytes)
{
	(void)bytes;
	free(memory);
}

const struct scratch_allocator heap_scratch = { allocate, release };

void map_deinit(struct map *map)
{
	word_table_deinit(&map->table, &heap_scratch);
}

void map_set(struct map *map, uint64_t key, uint64_t value)
{
	struct word_table *table = &map->table;

	for (uint64_t i = word_table_home(table, key); table->count; i++) {
		struct word_entry *entry = &table->entries[i & table->mask];

		if (!entry->key)
			break;
		if (entry->key == key) {
			entry->value = value;
			return;
		}
	}
	if (!table->entries)
		word_table_init(table);
	word_table_add(table, &heap_scratch, key, value);
}
