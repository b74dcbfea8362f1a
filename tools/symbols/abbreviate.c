#include "symbols/abbreviate.h"
#include "base/memory.h"
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "…"

static bool follows(const char *name, const char *at, const char *text)
{
	size_t bytes = strlen(text);

	return (size_t)(at - name) >= bytes && !memcmp(at - bytes, text, bytes);
}

/* Not so in `operator<`, `<T as Trait>::f` and `(anonymous namespace)::f`. */
static bool opens_arguments(const char *name, const char *at, enum abbreviation level)
{
	if (at == name)
		return false;
	if (*at == '(')
		return level == WITHOUT_ANY_ARGUMENTS && at[-1] != ':' && at[-1] != ' ';
	if (*at != '<' || follows(name, at, "operator"))
		return false;
	return isalnum((unsigned char)at[-1]) || at[-1] == '_' || follows(name, at, "< ") ||
	       follows(name, at, "::");
}

/* Returns NULL if there is none. */
static const char *closing_bracket(const char *opening)
{
	char closing = *opening == '<' ? '>' : ')';
	size_t depth = 0;

	for (const char *at = opening; *at; at++) {
		if (*at == *opening)
			depth++;
		else if (*at == closing && at[-1] != '-' && !--depth)
			return at;
	}
	return NULL;
}

char *abbreviate(const char *name, enum abbreviation level)
{
	char *shorter = memory_copy_string(name);
	char *end = shorter;
	const char *at = name;

	while (*at) {
		const char *closing = opens_arguments(name, at, level) ? closing_bracket(at) : at;

		if (!closing)
			break;
		*end++ = *at++;
		if (closing >= at + strlen(ELLIPSIS)) {
			end = stpcpy(end, ELLIPSIS);
			at = closing;
		}
	}
	memcpy(end, at, strlen(at) + 1);
	return shorter;
}

char *abbreviate_to_name(const char *name)
{
	char *bare = abbreviate(name, WITHOUT_ANY_ARGUMENTS);
	char *parameters = strrchr(bare, '(');

	if (parameters && parameters != bare && !strstr(parameters, "::"))
		*parameters = '\0';
	return bare;
}
