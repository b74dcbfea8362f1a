/* Reads patterns one at a time, for the lists that are made of them. */
#ifndef TSCPROF_SHARED_SELECT_PATTERN_SYNTAX_H
#define TSCPROF_SHARED_SELECT_PATTERN_SYNTAX_H

#include "shared/select/pattern.h"
#include "shared/text/span.h"

/* Room for an item's plain name, in which `std::string` grows, and for the item without quoting. */
#define PATTERN_PLAIN_EXTRA_BYTES 16
#define PATTERN_PLAIN_BYTES(item_bytes) (2 * (item_bytes) + PATTERN_PLAIN_EXTRA_BYTES)

/* Takes the next item of a list. It is empty at the end. */
struct span pattern_take_item(struct span *list);

/* The pattern points into `item` and `plain`. */
void pattern_parse(struct span item, char *plain, size_t plain_capacity, struct pattern *pattern);

#endif
