#include "shared/select/value_spec.h"
#include "shared/format/trace_format.h"
#include "shared/select/alias.h"
#include "shared/select/glob.h"
#include "shared/select/pattern_syntax.h"
#include "shared/text/text.h"

#define MAX_ARGUMENT 8
/* Patterns are parsed as they are needed, on a stack that may be a signal handler's. */
#define MAX_NAME_BYTES 160

static const char *last_colon(struct span item)
{
	for (const char *at = item.end; at > item.at; at--)
		if (at[-1] == ':')
			return at - 1;
	return NULL;
}

static const struct value_type {
	char suffix[sizeof("/i64")];
	uint32_t bits;
} types[] = {
	{ "/i8", 1 << VALUE_BYTES_SHIFT },  { "/u8", 1 << VALUE_BYTES_SHIFT | VALUE_IS_UNSIGNED },
	{ "/i16", 2 << VALUE_BYTES_SHIFT }, { "/u16", 2 << VALUE_BYTES_SHIFT | VALUE_IS_UNSIGNED },
	{ "/i32", 4 << VALUE_BYTES_SHIFT }, { "/u32", 4 << VALUE_BYTES_SHIFT | VALUE_IS_UNSIGNED },
	{ "/i64", 8 << VALUE_BYTES_SHIFT },
};

/* Cuts a type from the end, if there is one. */
static uint32_t take_type(struct span *source)
{
	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
		struct span suffix = span_of(types[i].suffix);

		if (span_bytes(*source) > span_bytes(suffix) &&
		    span_equals_any_case(
			    (struct span){ source->end - span_bytes(suffix), source->end },
			    suffix)) {
			source->end -= span_bytes(suffix);
			return types[i].bits;
		}
	}
	return 0;
}

/* Cuts `:argN` or `:ret`, with any type, from the item, and returns what it means. */
static uint32_t take_source(struct span *item)
{
	const char *colon = last_colon(*item);

	if (!colon || colon == item->at || colon[-1] == ':')
		return VALUE_SOURCE_NONE;

	struct span source = { colon + 1, item->end };
	uint32_t type = take_type(&source);

	item->end = colon;
	if (span_equals_any_case(source, span_of("ret")))
		return VALUE_SOURCE_RETURN | type;
	if (span_is_empty(source))
		return VALUE_SOURCE_NONE;

	char digit = *--source.end;

	if (!span_equals_any_case(source, span_of("arg")) || digit < '1' ||
	    digit > '0' + MAX_ARGUMENT)
		return VALUE_SOURCE_NONE;
	return (digit - '0') | type;
}

static bool has_other_source(struct span rest, struct span pattern, uint32_t source)
{
	for (struct span item; !span_is_empty(item = pattern_take_item(&rest));)
		if (take_source(&item) != source && span_equals(item, pattern))
			return true;
	return false;
}

const char *value_spec_check(const char *list)
{
	struct span rest = span_of(list);

	for (struct span item; !span_is_empty(item = pattern_take_item(&rest));) {
		uint32_t source = take_source(&item);
		char plain[MAX_NAME_BYTES + 1];
		struct pattern pattern;

		if (source == VALUE_SOURCE_NONE)
			return "expected FUNCTION:arg1 to FUNCTION:arg8, or FUNCTION:ret, and then perhaps /i8, /i16, /i32, /i64, /u8, /u16 or /u32";
		pattern_parse(item, plain, sizeof(plain), &pattern);
		if (pattern.excludes)
			return "an exclusion has no value to record";
		if (pattern.plain_bytes == MAX_NAME_BYTES)
			return "a name is too long; shorten it with a wildcard";
		if (has_other_source(rest, item, source))
			return "only one value can be recorded for each function";
	}
	return NULL;
}

uint32_t value_spec_source(const char *list, const char *symbol, const char *object_path)
{
	struct span rest = span_of(list);

	for (struct span item; !span_is_empty(item = pattern_take_item(&rest));) {
		uint32_t source = take_source(&item);
		char plain[MAX_NAME_BYTES];
		struct pattern pattern;

		pattern_parse(item, plain, sizeof(plain), &pattern);
		if (!pattern_matches(&pattern, symbol, object_path))
			continue;
		/* The second argument of printf is the third of __printf_chk. */
		if ((source & VALUE_SOURCE_MASK) == VALUE_SOURCE_RETURN ||
		    !alias_moves_arguments(span_of(symbol)) ||
		    glob_matches(span_of(plain), span_of(symbol)))
			return source;
	}
	return VALUE_SOURCE_NONE;
}

void value_spec_patterns(const char *list, char *patterns)
{
	struct span rest = span_of(list);
	struct text text = text_over(patterns, span_bytes(rest) + 1);

	for (struct span item; !span_is_empty(item = pattern_take_item(&rest));) {
		take_source(&item);
		if (text.length)
			text_add(&text, ",");
		text_add_bytes(&text, item.at, span_bytes(item));
	}
}
