/* Reads untrusted bytes. A read past the end yields nothing and is remembered in `overrun`. */
#ifndef TSCPROF_TOOLS_BASE_CURSOR_H
#define TSCPROF_TOOLS_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct cursor {
	const char *next;
	size_t left_bytes;
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t count)
{
	return (struct cursor){ .next = bytes, .left_bytes = count };
}

/* Returns the next bytes in place, or NULL if there are too few. */
static inline const void *cursor_take(struct cursor *cursor, size_t count)
{
	const char *taken = cursor->next;

	if (count > cursor->left_bytes) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->next += count;
	cursor->left_bytes -= count;
	return taken;
}

/* Returns the next string in place, or NULL if no NUL ends it. */
static inline const char *cursor_string(struct cursor *cursor)
{
	return cursor_take(cursor, strnlen(cursor->next, cursor->left_bytes) + 1);
}

#endif
