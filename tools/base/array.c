#include "base/array.h"
#include <string.h>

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

int names_find(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return (int)i;
	return -1;
}
