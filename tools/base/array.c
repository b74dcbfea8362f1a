#include "base/array.h"

#define FIRST_CAPACITY 4

void *array_grow(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
	*capacity = count ? 2 * count : FIRST_CAPACITY;
	return memory_resize(items, *capacity, item_bytes);
}

void strings_free(string_array *strings)
{
	ARRAY_EACH(string, strings)
		free(*string);
	ARRAY_FREE(strings);
}
