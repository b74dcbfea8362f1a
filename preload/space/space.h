/*
 * Room in the trace, which all processes of a run map and allocate from. No descriptor stays open.
 * Except for space_at(), use these only inside a critical section.
 */
#ifndef TSCPROF_SPACE_SPACE_H
#define TSCPROF_SPACE_SPACE_H

#include "shared/format/stream.h"
#include <stdbool.h>

/* Its allocations are backed by disk blocks and already paged in, so storing there cannot fail. */
extern struct store space __attribute__((visibility("hidden")));

/* False if RLIMIT_FSIZE leaves no room for even the smallest trace. */
bool space_is_allowed(void);

/*
 * These map the file at `path`, which `fd` is open on. They return 0 or -errno, and the first
 * -ENODEV if the file system takes no shared mapping.
 */
int space_create(int fd, const char *path, struct trace_header **header);
int space_join(int fd, const char *path, struct trace_header **header);

static inline void *space_at(uint64_t offset)
{
	return store_at(&space, offset);
}

static inline uint64_t space_allocate(size_t bytes)
{
	return space.allocate(&space, bytes);
}

/* Takes the size that was asked for. Nothing may lead to the part any more. */
void space_free(uint64_t offset, size_t bytes);

/*
 * The words whose offset is in `name`, made by whichever process needs them first. Of two racing
 * tables, one simply goes unused. Returns NULL if there is no room.
 */
uint64_t *space_shared_table(uint64_t *name, size_t words);

/* For what is handed out by other means. */
void space_count_taken(size_t bytes);

/* Returns room for the text's bytes and a NUL, or NULL. */
char *space_add_text(struct trace_text *text, size_t bytes);
bool space_store_text(struct trace_text *text, const char *string);

uint64_t space_used_bytes(void);

/* Maps all that any process has allocated so far. Call it before following their offsets. */
bool space_catch_up(void);

/* Pages in what another process allocated. */
void space_touch(void *memory, size_t bytes);

/* The program is about to lose the means to grow the file: grow it now, sparsely. */
void space_widen(void);
void space_widen_by(uint64_t bytes);

/* It is about to lose the means to map the file or page it in, too: do some of that now. */
void space_reserve(void);

/* This process is ending: from now on it grows the file by no more than it needs. */
void space_wind_down(void);

/* Cuts off what is unused. */
void space_trim(void);

#endif
