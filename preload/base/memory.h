/* Private memory from mmap, never from the program's malloc. All of it starts zeroed. */
#ifndef TSCPROF_BASE_MEMORY_H
#define TSCPROF_BASE_MEMORY_H

#include "shared/fold/word_table.h"

extern size_t page_bytes;

static inline uintptr_t page_floor(uintptr_t address)
{
	return address & -page_bytes;
}

static inline uintptr_t page_ceiling(uintptr_t address)
{
	return page_floor(address + page_bytes - 1);
}

/* Takes a page's first fault now, so that no timed call does. */
static inline void memory_touch(uintptr_t address)
{
	(void)*(const volatile char *)address;
}

/* These return NULL without memory, and are safe from any thread or signal handler. */
void *memory_map(size_t bytes);
/* For what will be used all over: one call costs less than a fault or two for each page. */
void *memory_map_resident(size_t bytes);
void memory_unmap(void *memory, size_t bytes);
/* A forked child finds it zeroed, however the fork was made. */
void *memory_map_unforked(size_t bytes);
/* For what is never freed. Aligned to 8 bytes. */
void *memory_keep(size_t bytes);
char *memory_keep_string(const char *string);

/* We may soon be unable to map memory: sets some aside for then. */
void memory_reserve(void);

extern const struct scratch_allocator memory_scratch;

#endif
