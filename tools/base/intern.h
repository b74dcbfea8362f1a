/* Keeps one item for each distinct key, so that items can be compared by address. */
#ifndef TSCPROF_TOOLS_BASE_INTERN_H
#define TSCPROF_TOOLS_BASE_INTERN_H

#include "base/array.h"
#include "base/map.h"
#include <stdbool.h>

/* All zeros is empty. Not for several threads at once. */
struct intern_table {
	struct map by_hash;
	ARRAY(void *) items; /* in the order of their making */
};

void intern_deinit(struct intern_table *table);

/* Never 0. */
uint64_t intern_hash(const void *key, size_t key_bytes);

/*
 * Returns the item that begins with these key bytes. A new one has `item_bytes` in all, zeroed
 * after the key. A key must have no padding.
 */
void *intern_item(struct intern_table *table, const void *key, size_t key_bytes, size_t item_bytes,
		  bool *is_new);

/* Takes up to `limit` bytes, or up to a NUL. */
const char *intern_string(struct intern_table *table, const char *string, size_t limit);

/* For a struct whose key is the members before `first_other`. */
#define INTERN(table, key, first_other, is_new)                                                   \
	((__typeof__(*(key)) *)intern_item(table, key, offsetof(__typeof__(*(key)), first_other), \
					   sizeof(*(key)), is_new))

/* Declares `type *item`, which is each item in turn. The table must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define INTERN_EACH(type, item, table)                                                \
	for (type * item, **next_ = (type **)(table)->items.items;                    \
	     next_ && next_ < (type **)(table)->items.items + (table)->items.count && \
	     (item = *next_);                                                         \
	     next_++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
