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

const struct scratch_allocator heap_scratch = { .allocate = allocate, .release = release };

void map_deinit(struct map *map)
{
	word_table_deinit(&map->table, &heap_scratch);
}

void map_set(struct map *map, uint64_t key, uint64_t value)
{
	if (!map->table.entries)
		word_table_init(&map->table);
	word_table_set(&map->table, &heap_scratch, key, value);
}
