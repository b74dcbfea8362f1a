/*
 * Room in the trace, which all processes of a run map and allocate from. No descriptor stays open.
 * Except for space_at(), use these only inside a critical section.
 */
#ifndef TSCPROF_SPACE_H
#define TSCPROF_SPACE_H

#include "shared/stream.h"
#include <stdbool.h>

/* Its allocations are backed by disk blocks and already paged in, so storing there cannot fail. */
extern struct store space __attribute__((visibility("hidden")));

/* These map the file at `path`, which `fd` is open on. They return 0 or -errno. */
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

/* Returns room for the text's bytes and a NUL, or NULL. */
char *space_add_text(struct trace_text *text, size_t bytes);

/* Maps all that any process has allocated so far. Call it before following their offsets. */
bool space_catch_up(void);

/* Pages in what another process allocated. */
void space_touch(void *memory, size_t bytes);

/* The program is about to lose the means to grow the file: grow it now, sparsely. */
void space_widen(void);

/* Cuts off what is unused. Allocations after this grow the file by no more than they need. */
void space_trim(void);

#endif
