/* Growing arrays that know their item's type, which utarray's do not. All zeros is empty. */
#ifndef TSCPROF_TOOLS_BASE_ARRAY_H
#define TSCPROF_TOOLS_BASE_ARRAY_H

#include "base/memory.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

#define ARRAY(type)              \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Strings that belong to something else, such as names and paths. */
typedef ARRAY(const char *) name_array;

#define ARRAY_ITEM_TYPE(array) __typeof__(*(array)->items)

/* Returns the items, moved if need be, with room for one more than `count`. */
NEVER_NULL void *array_grow(void *items, size_t count, size_t *capacity, size_t item_bytes);

/* Appends a value, and returns its address. Earlier items may move. */
#define ARRAY_ADD(array, ...)                                                               \
	({                                                                                  \
		ARRAY_ITEM_TYPE(array) added_ = (__VA_ARGS__);                              \
		__typeof__(array) array_ = (array);                                         \
		if (array_->count == array_->capacity)                                      \
			array_->items =                                                     \
				array_grow(array_->items, array_->count, &array_->capacity, \
					   sizeof(ARRAY_ITEM_TYPE(array)));                 \
		array_->items[array_->count] = added_;                                      \
		&array_->items[array_->count++];                                            \
	})

/* The later items move up. */
#define ARRAY_REMOVE(array, index)                                      \
	memmove((array)->items + (index), (array)->items + (index) + 1, \
		(--(array)->count - (index)) * sizeof(ARRAY_ITEM_TYPE(array)))

#define ARRAY_FREE(array) \
	(free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Declares `item`, which points at each item in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                \
	for (ARRAY_ITEM_TYPE(array) * (item) = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_SORT(array, compare)                                                                \
	((array)->count                                                                           \
		 ? qsort((array)->items, (array)->count, sizeof(ARRAY_ITEM_TYPE(array)), compare) \
		 : (void)0)

/* For qsort()'s comparison functions. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* Frees the items of an array that is a local variable. */
#define AUTO_ARRAY AUTO_FREE

/* Strings from the heap, which the array owns. Any may be NULL. */
typedef ARRAY(char *) string_array;

void strings_free(string_array *strings);
#define AUTO_STRINGS CLEANUP(strings_free)

/* The index of the first of `count` strings that equals `name`, or -1. */
int names_find(const char *const *names, size_t count, const char *name);

#endif
