/* A piece of somebody else's text. It need not end in a NUL. */
#ifndef TSCPROF_SHARED_TEXT_SPAN_H
#define TSCPROF_SHARED_TEXT_SPAN_H

#include "shared/text/ascii.h"
#include <string.h>

struct span {
	const char *at;
	const char *end;
};

static inline struct span span_over(const char *bytes, size_t count)
{
	return (struct span){ bytes, bytes + count };
}

static inline struct span span_of(const char *string)
{
	return span_over(string, strlen(string));
}

static inline size_t span_bytes(struct span span)
{
	return span.end - span.at;
}

static inline bool span_is_empty(struct span span)
{
	return span.at == span.end;
}

/* NUL beyond the end. */
static inline char span_peek(struct span span, size_t index)
{
	return (char)(index < span_bytes(span) ? span.at[index] : '\0');
}

static inline char span_next(struct span *span)
{
	return (char)(span_is_empty(*span) ? '\0' : *span->at++);
}

static inline bool span_equals(struct span a, struct span b)
{
	return span_bytes(a) == span_bytes(b) && !memcmp(a.at, b.at, span_bytes(a));
}

static inline bool span_equals_any_case(struct span a, struct span b)
{
	if (span_bytes(a) != span_bytes(b))
		return false;
	while (!span_is_empty(a))
		if (ascii_lower(*a.at++) != ascii_lower(*b.at++))
			return false;
	return true;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
	for (size_t i = 0; prefix[i]; i++)
		if (span_peek(span, i) != prefix[i])
			return false;
	return true;
}

/* Removes the prefix, if it is there. */
static inline bool span_take(struct span *span, const char *prefix)
{
	if (!span_starts_with(*span, prefix))
		return false;
	span->at += strlen(prefix);
	return true;
}

/* Like span_take(), but not from the start of a longer word. */
static inline bool span_take_word(struct span *span, const char *word)
{
	struct span rest = *span;

	if (!span_take(&rest, word) || ascii_is_word(span_peek(rest, 0)))
		return false;
	*span = rest;
	return true;
}

static inline bool span_take_suffix(struct span *span, const char *suffix)
{
	size_t bytes = strlen(suffix);

	if (bytes > span_bytes(*span) || memcmp(span->end - bytes, suffix, bytes) != 0)
		return false;
	span->end -= bytes;
	return true;
}

static inline struct span span_take_while(struct span *span, bool (*belongs)(char))
{
	const char *start = span->at;

	while (!span_is_empty(*span) && belongs(*span->at))
		span->at++;
	return (struct span){ start, span->at };
}

/* Removes everything up to and including `last`, or everything if there is none. */
static inline void span_skip_past(struct span *span, char last)
{
	while (!span_is_empty(*span) && *span->at++ != last)
		;
}

static inline struct span span_trim(struct span span)
{
	span_take_while(&span, ascii_is_space);
	while (!span_is_empty(span) && ascii_is_space(span.end[-1]))
		span.end--;
	return span;
}

#endif
