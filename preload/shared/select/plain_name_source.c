/* Plain names from what people type, and from what demanglers print. */
#include "shared/select/plain_name.h"

/* An unclosed bracket must not make reading a long list quadratic. */
#define MAX_GROUP_BYTES 8192

/* Longest first. A lone `*` is left to be a wildcard, and a lone `,` to be a separator. */
static const char operator_signs[][4] = {
	"<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&",
	"||",  "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "\\*",
	"<",   ">",   "=",   "!",   "+",  "-",	"/",  "%",  "^",  "&",	"|",  "~",
};

/* The library's short names for templates, and the templates' own. */
static const char *const std_aliases[] = { "string::", "istream::", "ostream::", "iostream::" };

bool plain_name_take_group(struct span *written)
{
	char opener = span_peek(*written, 0);
	char closer = opener == '<' ? '>' : ')';
	size_t depth = 0;

	if (opener != '<' && opener != '(')
		return false;
	for (size_t i = 0; i < span_bytes(*written) && i < MAX_GROUP_BYTES; i++) {
		char c = written->at[i];

		depth += c == opener;
		if (c == closer && written->at[i - 1] != '-' && --depth == 0) {
			written->at += i + 1;
			return true;
		}
	}
	return false;
}

static bool take_operator_sign(struct span *written)
{
	if (span_starts_with(*written, "*(") || span_starts_with(*written, ",(")) {
		written->at++;
		return true;
	}
	for (size_t i = 0; i < sizeof(operator_signs) / sizeof(*operator_signs); i++)
		if (span_take(written, operator_signs[i]))
			return true;
	return false;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool take_operator_word(struct span *written)
{
	if (!span_take_word(written, "new") && !span_take_word(written, "delete"))
		return span_take_word(written, "co_await");
	if (!span_take(written, " []"))
		span_take(written, "[]");
	return true;
}

static bool is_type_character(char c)
{
	return ascii_is_word(c) || c == ':' || c == '*' || c == '&';
}

static bool take_type(struct span *written)
{
	if (!ascii_is_word(span_peek(*written, 0)))
		return false;
	do
		span_take_while(written, is_type_character);
	while (span_take_word(written, " const") || span_take_word(written, " char") ||
	       span_take_word(written, " short") || span_take_word(written, " int") ||
	       span_take_word(written, " long"));
	return true;
}

bool plain_name_take_operator(struct span *written)
{
	struct span rest = *written;

	if (!span_take_word(&rest, "operator"))
		return false;
	span_take_while(&rest, is_blank);
	if (!take_operator_word(&rest) && !take_operator_sign(&rest) && !take_type(&rest))
		return false;
	*written = rest;
	return true;
}

/* The output may trail the input in one buffer, so its NUL is left for last. */
static void put(struct text *name, char c)
{
	if (name->length + 1 < name->capacity)
		name->chars[name->length++] = c;
	else
		name->overflowed = true;
}

static void put_string(struct text *name, const char *string)
{
	while (*string)
		put(name, *string++);
}

static void put_operator(struct text *name, struct span written)
{
	span_take(&written, "operator");
	written = span_trim(written);

	bool is_word = ascii_is_word(*written.at);

	if (is_word && !take_operator_word(&(struct span){ written.at, written.end })) {
		put_string(name, "operator" PLAIN_NAME_CONVERSION);
		return;
	}
	put_string(name, is_word ? "operator " : "operator");
	if (*written.at == '*')
		put(name, '\\');
	for (; !span_is_empty(written); written.at++)
		if (!is_blank(*written.at))
			put(name, *written.at);
}

static bool ends_with(const struct text *name, const char *suffix)
{
	struct span so_far = span_over(name->chars, name->length);

	return span_take_suffix(&so_far, suffix);
}

static bool take_hidden_scope(struct span *written)
{
	struct span rest = *written;
	struct span scope = span_take_while(&rest, ascii_is_word);

	if ((!span_is_empty(scope) && !plain_name_is_hidden_scope(scope)) ||
	    !span_take(&rest, "::"))
		return false;
	*written = rest;
	return true;
}

static bool take_closure(struct span *written)
{
	if (!span_take(written, "{closure#"))
		return span_take(written, "{{closure}}");
	span_skip_past(written, '}');
	return true;
}

static void expand_std_alias(struct span written, struct text *name)
{
	if (!span_equals(span_over(name->chars, name->length), span_of("std::")))
		return;
	for (size_t i = 0; i < sizeof(std_aliases) / sizeof(*std_aliases); i++)
		if (span_starts_with(written, std_aliases[i]))
			put_string(name, "basic_");
}

/* Returns false if nothing that is special at the start of a scope stands there. */
static bool convert_scope_start(struct span *written, struct text *name, bool is_in_place)
{
	const char *start = written->at;

	if (take_hidden_scope(written))
		return true;
	if (take_closure(written)) {
		put_string(name, PLAIN_NAME_CLOSURE);
		return true;
	}
	if (is_in_place)
		return false;
	if (plain_name_take_operator(written)) {
		put_operator(name, (struct span){ start, written->at });
		return true;
	}
	expand_std_alias(*written, name);
	return false;
}

static bool take_decoration(struct span *written)
{
	if (span_starts_with(*written, "[abi:")) {
		span_skip_past(written, ']');
		return true;
	}
	return plain_name_take_group(written) || span_take(written, " const") ||
	       span_take(written, " volatile") || span_take(written, " &&") ||
	       span_take(written, " &") || span_take(written, " ");
}

/* Rust's `<Type as Trait>::method` goes by `Type::method`. Returns what follows the brackets. */
static struct span split_qualified_type(struct span *written)
{
	struct span rest = *written;

	if (span_peek(rest, 0) != '<' || !plain_name_take_group(&rest))
		return (struct span){ written->end, written->end };
	*written = (struct span){ written->at + 1, rest.at - 1 };
	while (span_take(written, "&") || span_take(written, "mut ") || span_take(written, "dyn "))
		;
	return rest;
}

static void convert(struct span written, struct text *name, bool is_in_place)
{
	while (!span_is_empty(written) && !span_starts_with(written, " as ")) {
		bool starts_scope = !name->length || ends_with(name, "::");

		if (starts_scope && convert_scope_start(&written, name, is_in_place))
			continue;
		if (take_decoration(&written))
			continue;
		/* A name that was cut short leaves its last bracket open. */
		if (is_in_place && *written.at == '<')
			return;
		put(name, *written.at++);
	}
}

void plain_name_of_source(struct span written, struct text *name)
{
	bool is_in_place = written.at == name->chars;
	struct span rest = split_qualified_type(&written);

	name->length = 0;
	convert(written, name, is_in_place);
	convert(rest, name, is_in_place);
	if (ends_with(name, "::") && name->length > strlen("::"))
		name->length -= strlen("::");
	name->chars[name->length] = '\0';
}
