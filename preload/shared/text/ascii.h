/* Character classes that depend on no locale and call nothing. */
#ifndef TSCPROF_SHARED_TEXT_ASCII_H
#define TSCPROF_SHARED_TEXT_ASCII_H

#include <stdbool.h>

/* Set in every byte of a UTF-8 character that is not ASCII. */
#define ASCII_BEYOND 0x80

/* Whether it is a byte of a UTF-8 character, other than the first. */
static inline bool ascii_is_continuation(char c)
{
	return (c & 0xc0) == ASCII_BEYOND;
}

static inline bool ascii_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool ascii_is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_word(char c)
{
	return ascii_is_lower(c) || ascii_is_upper(c) || ascii_is_digit(c) || c == '_';
}

static inline bool ascii_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char ascii_lower(char c)
{
	return (char)(ascii_is_upper(c) ? c - 'A' + 'a' : c);
}

static inline char ascii_upper(char c)
{
	return (char)(ascii_is_lower(c) ? c - 'a' + 'A' : c);
}

#endif
