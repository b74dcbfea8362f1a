#include "shared/select/glob.h"

/* The `]` that closes the class at the start of `glob`, or NULL if no class starts there. */
static const char *class_end(struct span glob)
{
	if (*glob.at != '[' || span_peek(glob, 1) == ']')
		return NULL;
	return memchr(glob.at, ']', span_bytes(glob));
}

static bool class_holds(struct span members, unsigned char c)
{
	bool is_negated = span_take(&members, "!") || span_take(&members, "^");

	while (!span_is_empty(members)) {
		unsigned char low = span_next(&members);
		unsigned char high = low;

		if (span_bytes(members) > 1 && span_take(&members, "-"))
			high = span_next(&members);
		if (c >= low && c <= high)
			return !is_negated;
	}
	return is_negated;
}

/* Consumes one element other than `*`. */
static bool take_element_matching(struct span *glob, char c)
{
	const char *end = class_end(*glob);
	char element = *glob->at++;

	if (end) {
		struct span members = { glob->at, end };

		glob->at = end + 1;
		return class_holds(members, c);
	}
	if (element == '\\' && !span_is_empty(*glob))
		return *glob->at++ == c;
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
	const char *star_end = NULL;

	while (!span_is_empty(text)) {
		if (span_take(&glob, "*")) {
			if (span_is_empty(glob))
				return true;
			after_star = glob.at;
			star_end = text.at;
		} else if (!span_is_empty(glob) && take_element_matching(&glob, *text.at)) {
			text.at++;
		} else if (after_star) {
			glob.at = after_star;
			text.at = ++star_end;
		} else {
			return false;
		}
	}
	while (span_take(&glob, "*"))
		;
	return span_is_empty(glob);
}
