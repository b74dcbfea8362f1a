/* Reads patterns one at a time, for the lists that are made of them. */
#ifndef TSCPROF_SHARED_SELECT_PATTERN_SYNTAX_H
#define TSCPROF_SHARED_SELECT_PATTERN_SYNTAX_H

#include "shared/select/pattern.h"
#include "shared/text/span.h"

/* A plain name needs at most this much more room than its pattern: `std::string` grows. */
#define PATTERN_PLAIN_EXTRA_BYTES 16

/* Takes the next item of a list. It is empty at the end. */
struct span pattern_take_item(struct span *list);

/* The pattern points into `item` and `plain`. */
void pattern_parse(struct span item, char *plain, size_t plain_capacity, struct pattern *pattern);

#endif
