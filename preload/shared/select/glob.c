#include "shared/select/glob.h"
#include <limits.h>
#include <stdint.h>

/* Takes one UTF-8 character, and returns its bytes as a number, which sorts as its code does. */
static inline uint32_t take_character(struct span *text)
{
	uint32_t bytes = (unsigned char)span_next(text);

	while (bytes >= ASCII_BEYOND && ascii_is_continuation(span_peek(*text, 0)))
		bytes = bytes << CHAR_BIT | (unsigned char)span_next(text);
	return bytes;
}

/* The `]` that closes the class at the start of `glob`, or NULL if no class starts there. */
static const char *class_end(struct span glob)
{
	if (*glob.at != '[' || span_peek(glob, 1) == ']')
		return NULL;
	return memchr(glob.at, ']', span_bytes(glob));
}

static bool class_holds(struct span members, uint32_t c)
{
	bool is_negated = span_take(&members, "!") || span_take(&members, "^");

	while (!span_is_empty(members)) {
		uint32_t low = take_character(&members);
		uint32_t high = low;

		if (span_bytes(members) > 1 && span_take(&members, "-"))
			high = take_character(&members);
		if (c >= low && c <= high)
			return !is_negated;
	}
	return is_negated;
}

/* Consumes one element other than `*`. */
static bool take_element_matching(struct span *glob, uint32_t c)
{
	const char *end = class_end(*glob);
	uint32_t element = take_character(glob);

	if (end) {
		struct span members = { glob->at, end };

		glob->at = end + 1;
		return class_holds(members, c);
	}
	if (element == '\\' && !span_is_empty(*glob))
		return take_character(glob) == c;
	return element == '?' || element == c;
}

bool glob_has_wildcard(struct span glob)
{
	for (; !span_is_empty(glob); glob.at++) {
		if (*glob.at == '\\' && span_bytes(glob) > 1)
			glob.at++;
		else if (*glob.at == '*' || *glob.at == '?' || class_end(glob))
			return true;
	}
	return false;
}

bool glob_matches(struct span glob, struct span text)
{
	const char *after_star = NULL;
	struct span after_skipped = text;

	while (!span_is_empty(text)) {
		if (span_take(&glob, "*")) {
			if (span_is_empty(glob))
				return true;
			after_star = glob.at;
			after_skipped = text;
		} else if (span_is_empty(glob) ||
			   !take_element_matching(&glob, take_character(&text))) {
			if (!after_star)
				return false;
			glob.at = after_star;
			take_character(&after_skipped);
			text = after_skipped;
		}
	}
	while (span_take(&glob, "*"))
		;
	return span_is_empty(glob);
}
