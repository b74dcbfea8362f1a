/* Private memory from mmap, never from the program's malloc. All of it starts zeroed. */
#ifndef TSCPROF_BASE_MEMORY_H
#define TSCPROF_BASE_MEMORY_H

#include "shared/fold/word_table.h"

/*
 * Marks a large variable that starts zeroed. The linker puts these last, so that all the small ones
 * share a page or two. Each page that a new process touches costs it a fault.
 */
#define MEMORY_LARGE __attribute__((section(".bss.large")))

/* Marks a variable that a detach does not reset: see attach/pristine.h. */
#define MEMORY_LASTING __attribute__((section("lasting")))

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

/*
 * For a word of the trace that will be read and then written. Reading first would take two faults,
 * and the first would map up to 16 pages, which the process's exit must then unmap.
 */
static inline void memory_touch_to_write(uint64_t *word)
{
	__atomic_fetch_add((volatile uint64_t *)word, 0, __ATOMIC_RELAXED);
}

/* These return NULL without memory, and are safe from any thread or signal handler. */
void *memory_map(size_t bytes);
/* For what will be used all over: one call costs less than a fault or two for each page. */
void *memory_map_resident(size_t bytes);
/* Only for what these gave, since it also returns their share of the limits. */
void memory_unmap(void *memory, size_t bytes);
/* Moves the pages of what these gave into a larger mapping. If it fails, they stay. */
void *memory_extend(void *memory, size_t bytes, size_t new_bytes);
/* A forked child finds it zeroed, however the fork was made. */
void *memory_map_unforked(size_t bytes);
/* The same for small things, which share pages. Only at start-up. Aligned to 128 bytes. */
void *memory_keep_unforked(size_t bytes);
/* For what is never freed. Aligned to 8 bytes. */
void *memory_keep(size_t bytes);
char *memory_keep_string(const char *string);

/* We may soon be unable to map memory: sets some aside for then. */
void memory_reserve(void);

/* After mlockall(MCL_FUTURE), what we map would use up the program's RLIMIT_MEMLOCK. */
void memory_stay_unlocked(void);

extern const struct scratch_allocator memory_scratch;

#endif
