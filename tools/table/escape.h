/* Makes untrusted names and paths safe to show. The caller frees each result. */
#ifndef TSCPROF_TOOLS_TABLE_ESCAPE_H
#define TSCPROF_TOOLS_TABLE_ESCAPE_H

#include <stddef.h>

/* Writes as \xNN each byte that is not part of a printable UTF-8 character. */
char *escape_for_terminal(const char *text);

/* Escapes only bytes that are not UTF-8, for formats that quote control characters themselves. */
char *escape_invalid_utf8(const char *text);

/* Returns the first code point of escaped text, and moves past it. */
unsigned escaped_take_character(const char **escaped);

/* The terminal columns that escaped text takes. */
size_t escaped_width(const char *escaped);

/* Replaces the middle of escaped text with an ellipsis, if it is wider than this. */
char *escaped_shorten(const char *escaped, size_t width);

#endif
