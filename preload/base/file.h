/* The little file I/O that the preload does. No descriptor outlives a call. */
#ifndef TSCPROF_BASE_FILE_H
#define TSCPROF_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for what text_add_error() adds. */
#define ERROR_TEXT_BYTES 64

/* Reads the start of a file, and ends it with a NUL. */
bool file_read_short(const char *path, char *text, uint64_t capacity);

/* Reads a whole file into memory that is never freed, with a NUL after it. Returns 0 or -errno. */
int file_read_whole(const char *path, char **text, size_t *bytes);

/* Returns a copy that does not depend on the working directory and is never freed, or NULL. */
char *file_absolute_path(const char *path);

/* Writes "tscprof: ", the strings up to a NULL, and a newline to stderr, in one piece. */
void complain(const char *first, ...) __attribute__((sentinel));

/* The same, in the form "WHAT 'PATH': CAUSE; CONSEQUENCE". */
void complain_of_error(const char *what, const char *path, int error, const char *consequence);

#endif
