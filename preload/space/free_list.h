/*
 * A stack of unused parts of the trace, which any process may push to or pop from without a lock.
 * Each part lends one word to it, `link_at` bytes from its start. A kill loses at most that part.
 */
#ifndef TSCPROF_SPACE_FREE_LIST_H
#define TSCPROF_SPACE_FREE_LIST_H

#include <stddef.h>
#include <stdint.h>

void free_list_push(uint64_t *list, uint64_t offset, size_t link_at);

/* Returns 0 if the list is empty, or its top cannot be mapped. */
uint64_t free_list_pop(uint64_t *list, size_t link_at);

#endif
