#include "shared/select/pattern_syntax.h"
#include "shared/select/glob.h"
#include "shared/select/plain_name.h"

/* Quotes count, so that a list pasted from a script or from JSON reads as it was meant. */
static bool is_separator(char c)
{
	return ascii_is_space(c) || c == ',' || c == ';' || c == '"' || c == '\'';
}

/* The spaces and commas within one piece do not end the item. */
static void take_piece(struct span *list)
{
	if (plain_name_take_operator(list)) {
		if (span_starts_with(*list, " <") || span_starts_with(*list, " ("))
			list->at++;
	} else if (plain_name_take_group(list)) {
		while (span_take_word(list, " const") || span_take_word(list, " volatile") ||
		       span_take_word(list, " &&") || span_take_word(list, " &"))
			;
	} else if (!span_take(list, "{unnamed type") &&
		   span_is_empty(span_take_while(list, ascii_is_word))) {
		list->at++;
	}
}

struct span pattern_take_item(struct span *list)
{
	span_take_while(list, is_separator);

	const char *start = list->at;

	if (span_take(list, "!"))
		span_take_while(list, ascii_is_space);
	while (!span_is_empty(*list) && !is_separator(*list->at))
		take_piece(list);
	return (struct span){ start, list->at };
}

static void split_library(struct span *name, struct pattern *pattern)
{
	const char *sign = memchr(name->at, '@', span_bytes(*name));

	if (!sign)
		return;
	if (sign + 1 < name->end) {
		pattern->library = sign + 1;
		pattern->library_bytes = name->end - pattern->library;
	}
	name->end = sign;
	if (span_is_empty(*name) && pattern->library)
		*name = span_of("*");
}

/* An exact name is compared and hashed as it stands, so it must hold no escapes. */
static void remove_escapes(struct text *plain)
{
	size_t kept = 0;

	for (size_t i = 0; i < plain->length; i++) {
		i += plain->chars[i] == '\\' && i + 1 < plain->length;
		plain->chars[kept++] = plain->chars[i];
	}
	plain->length = kept;
}

void pattern_parse(struct span item, char *plain, size_t plain_capacity, struct pattern *pattern)
{
	struct span name = item;
	struct text text = text_over(plain, plain_capacity);

	*pattern = (struct pattern){ .text = item.at, .text_bytes = span_bytes(item) };
	pattern->excludes = span_take(&name, "!");
	name = span_trim(name);
	split_library(&name, pattern);
	pattern->name = name.at;
	pattern->name_bytes = span_bytes(name);

	plain_name_of_source(plain_name_strip_clone(name), &text);
	pattern->is_glob = glob_has_wildcard(span_over(plain, text.length));
	if (!pattern->is_glob)
		remove_escapes(&text);
	pattern->plain = plain;
	pattern->plain_bytes = text.length;
	pattern->is_all = span_equals(item, span_of(PATTERN_ALL));
	pattern->is_everything = pattern->is_all || span_equals(name, span_of("*"));
}
