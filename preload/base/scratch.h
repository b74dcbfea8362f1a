/*
 * Memory for tables that come and go. Small ones come from a pool, so that a short thread or
 * process makes no system call for them. A forked child finds the pool empty. Safe from any thread.
 */
#ifndef TSCPROF_BASE_SCRATCH_H
#define TSCPROF_BASE_SCRATCH_H

#include "shared/fold/word_table.h"

bool scratch_init(void);

/* Returns zeroed memory, or NULL. */
void *scratch_allocate(size_t bytes);
void scratch_release(void *memory, size_t bytes);
void *scratch_extend(void *memory, size_t bytes, size_t new_bytes);

/* Large memory is released a piece at a time. This unmaps the next piece, if there is one. */
void scratch_tidy(void);

extern const struct scratch_allocator scratch __attribute__((visibility("hidden")));

#endif
