/* Builds a line of text in a fixed buffer, for code that may not call snprintf. */
#ifndef TSCPROF_SHARED_TEXT_TEXT_H
#define TSCPROF_SHARED_TEXT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always ends in a NUL. What does not fit is dropped. */
struct text {
	char *chars;
	size_t capacity;
	size_t length;
	bool overflowed;
};

struct text text_over(char *buffer, size_t capacity);
void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t count);
/* For what a user typed: control characters become '?', so that a line stays one line. */
void text_add_printable(struct text *text, const char *bytes, size_t count);
void text_add_decimal(struct text *text, uint64_t number);
void text_add_hex(struct text *text, uint64_t number);
/* The usual words for the errors that files and memory give, else "error N". */
void text_add_error(struct text *text, int error);

/* Reads digits in base 10 or 16. Returns the first byte after them; NULL if none or too many. */
const char *text_read_number(const char *digits, unsigned base, uint64_t *number);

#define TEXT_HASH_SEED 0xcbf29ce484222325ULL
#define TEXT_HASH_PRIME 0x100000001b3ULL

/* FNV-1a. Pass one result as the seed of the next to hash several pieces. */
uint64_t text_hash(uint64_t seed, const void *bytes, size_t count);

/* The list ends with NULL. */
bool text_starts_with_any(const char *text, const char *const *prefixes);

#endif
