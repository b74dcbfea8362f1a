/* A hash table from non-zero words to non-zero words or pointers. All zeros is empty. */
#ifndef TSCPROF_TOOLS_BASE_MAP_H
#define TSCPROF_TOOLS_BASE_MAP_H

#include "base/cleanup.h"
#include "shared/fold/word_table.h"

/* Lets the shared code use the tools' heap. It never fails. */
extern const struct scratch_allocator heap_scratch;

struct map {
	struct word_table table;
};

void map_deinit(struct map *map);

#define AUTO_MAP CLEANUP(map_deinit)

/* Adds the key or replaces its value. With 0 it reads as absent, but keeps its room. */
void map_set(struct map *map, uint64_t key, uint64_t value);

/* Returns 0 for a key that is absent. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->table.count ? word_table_find(&map->table, key) : 0;
}

static inline void map_set_pointer(struct map *map, uint64_t key, const void *pointer)
{
	map_set(map, key, (uintptr_t)pointer);
}

static inline void *map_get_pointer(const struct map *map, uint64_t key)
{
	return (void *)(uintptr_t)map_get(map, key);
}

/* A key for two numbers, of which the first is below 2^31. */
static inline uint64_t map_pair(uint32_t first, uint32_t second)
{
	return 1ULL << 63 | (uint64_t)first << 32 | second;
}

#endif
