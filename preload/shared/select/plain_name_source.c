/* Plain names from what people type, and from what demanglers print. */
#include "shared/select/plain_name.h"

/* An unclosed bracket must not make reading a long list quadratic. */
#define MAX_GROUP_BYTES (16 << 10)

/* What a report prints in place of the part of a name that does not fit. */
#define ELLIPSIS "…"

/* ---- The pieces of a written name ---- */

/* Longest first. A lone `*` is left to be a wildcard, and a lone `,` to be a separator. */
static const char operator_signs[][4] = {
	"<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&",
	"||",  "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "\"\"",
	"<",   ">",   "=",   "!",   "+",  "-",	"/",  "%",  "^",  "&",	"|",  "~",
};

static const char type_keywords[][sizeof("volatile")] = {
	"const", "volatile", "unsigned", "signed", "void",   "bool", "char",
	"short", "int",	     "long",	 "float",  "double", "auto", "__int128",
};

bool plain_name_take_type_keyword(struct span *written)
{
	for (size_t i = 0; i < sizeof(type_keywords) / sizeof(*type_keywords); i++)
		if (span_take_word(written, type_keywords[i]))
			return true;
	return false;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool take_operator_sign(struct span *written)
{
	if (span_starts_with(*written, "*(") || span_starts_with(*written, ",(") ||
	    span_starts_with(*written, "*<") || span_starts_with(*written, ",<") ||
	    span_starts_with(*written, "*[abi:")) {
		written->at++;
		return true;
	}
	for (size_t i = 0; i < sizeof(operator_signs) / sizeof(*operator_signs); i++)
		if (span_take(written, operator_signs[i]))
			return true;
	return false;
}

/* Takes all up to the bracket that closes an open `<` or `(`. Returns false if there is none. */
static bool close_group(struct span *written, char opener)
{
	struct span rest = *written;
	size_t parentheses = opener == '(';
	size_t angles = opener == '<';
	char previous = opener;

	while (parentheses || angles) {
		if (span_is_empty(rest) || rest.at - written->at > MAX_GROUP_BYTES)
			return false;
		if (!ascii_is_word(previous) && span_take_word(&rest, "operator"))
			take_operator_sign(&rest);

		char c = span_next(&rest);

		parentheses += c == '(';
		parentheses -= c == ')' && parentheses;
		/* The rest are comparisons and arrows. Within parentheses, any of them may be. */
		angles += c == '<' && !parentheses && previous != ')' && previous != '}';
		angles -= c == '>' && !parentheses && previous != '-';
		previous = c;
	}
	*written = rest;
	return true;
}

static bool take_group(struct span *written)
{
	struct span rest = *written;
	char opener = span_next(&rest);

	if ((opener != '<' && opener != '(') || !close_group(&rest, opener))
		return false;
	*written = rest;
	return true;
}

/* Only parameters may have one without a space: after `>`, a `&` is part of a type. */
static bool take_qualifier(struct span *written, bool needs_space)
{
	struct span rest = *written;

	if (span_is_empty(span_take_while(&rest, is_blank)) && needs_space)
		return false;
	if (!span_take_word(&rest, "const") && !span_take_word(&rest, "volatile") &&
	    !span_take_word(&rest, "&&") && !span_take_word(&rest, "&"))
		return false;
	*written = rest;
	return true;
}

/* Takes template arguments, or parameters together with the qualifiers that follow them. */
static bool take_arguments(struct span *written)
{
	bool is_template = span_starts_with(*written, "<");

	if (!take_group(written))
		return false;
	while (take_qualifier(written, is_template))
		;
	while (span_take(written, " [clone "))
		span_skip_past(written, ']');
	return true;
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
	return ascii_is_word(c) || c == ':' || c == '*' || c == '&' || c & ASCII_BEYOND;
}

static bool take_rest_of_type(struct span *written)
{
	struct span rest = *written;

	if (!span_take(&rest, " ") || !(plain_name_take_type_keyword(&rest) || take_group(&rest) ||
					span_take(&rest, "_Complex") || span_take(&rest, "[")))
		return false;
	*written = rest;
	return true;
}

static bool take_type(struct span *written)
{
	const char *start = written->at;

	if (span_peek(*written, 0) == ':')
		return false;
	while (!span_is_empty(span_take_while(written, is_type_character)) ||
	       take_arguments(written) || take_rest_of_type(written))
		;
	return written->at != start;
}

enum operator_kind {
	NO_OPERATOR,
	OPERATOR_SIGN,
	OPERATOR_WORD,
	OPERATOR_CONVERSION,
};

/* `spelling` gets what follows the word `operator`. */
static enum operator_kind take_operator(struct span *written, struct span *spelling)
{
	struct span rest = *written;

	if (!span_take_word(&rest, "operator"))
		return NO_OPERATOR;

	bool is_spaced = !span_is_empty(span_take_while(&rest, is_blank));

	spelling->at = rest.at;

	enum operator_kind kind = take_operator_word(&rest)	  ? OPERATOR_WORD
				  : take_operator_sign(&rest)	  ? OPERATOR_SIGN
				  : is_spaced && take_type(&rest) ? OPERATOR_CONVERSION
								  : NO_OPERATOR;

	spelling->end = rest.at;
	if (kind == NO_OPERATOR)
		return kind;
	if (span_starts_with(rest, " <") || span_starts_with(rest, " (") ||
	    (rest.at[-1] == '"' && span_starts_with(rest, " ")))
		rest.at++;
	*written = rest;
	return kind;
}

void plain_name_take_piece(struct span *written)
{
	struct span spelling;

	if (take_operator(written, &spelling) || take_arguments(written) ||
	    plain_name_take_helper_phrase(written) || span_take(written, "{unnamed type") ||
	    span_take(written, "{default arg") ||
	    !span_is_empty(span_take_while(written, ascii_is_word)))
		return;
	span_take(written, "\\");
	span_next(written);
}

/* ---- Leaving out all but the scopes ---- */

/* The library's short names for templates, and the templates' own. */
static const struct {
	char name[sizeof("iostream")];
	const char *arguments;
} std_aliases[] = {
	{ "string", "<char, std::char_traits<char>, std::allocator<char>>" },
	{ "istream", "<char, std::char_traits<char>>" },
	{ "ostream", "<char, std::char_traits<char>>" },
	{ "iostream", "<char, std::char_traits<char>>" },
};

struct conversion {
	struct span in;
	struct text *name;
	struct plain_name_details *details;
	bool is_in_place;     /* The output trails the input in one buffer, so it must not grow. */
	size_t open_brackets; /* of Rust's `<Type as Trait>::method`, which goes by `Type::method`
			       */
};

/* The NUL is left for last, since it might land on the input. */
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

static void add_detail(struct conversion *conversion, struct span text)
{
	struct plain_name_details *details = conversion->details;

	/* An abbreviation or a wildcard between the brackets stands for anything. */
	if (span_starts_with(span_over(text.at + 1, span_bytes(text) - 1), ELLIPSIS) ||
	    span_starts_with(text, "<*>") || span_starts_with(text, "(*)"))
		return;
	if (details->count < details->capacity)
		details->items[details->count] =
			(struct plain_name_detail){ conversion->name->length, text };
	details->count++;
}

static bool convert_operator(struct conversion *conversion)
{
	struct text *name = conversion->name;
	struct span spelling;
	enum operator_kind kind = take_operator(&conversion->in, &spelling);

	if (kind == OPERATOR_CONVERSION) {
		put_string(name, "operator" PLAIN_NAME_CONVERSION);
		spelling.end = conversion->in.at = conversion->in.end;
		if (memchr(spelling.at, '(', span_bytes(spelling)))
			add_detail(conversion, spelling);
	} else if (kind != NO_OPERATOR) {
		put_string(name, kind == OPERATOR_WORD ? "operator " : "operator");
		for (const char *at = spelling.at; at < spelling.end; at++) {
			if (*at == '*')
				put(name, '\\');
			if (!is_blank(*at))
				put(name, *at);
		}
		/* These parentheses only keep the sign from being a wildcard or a separator. */
		if ((*spelling.at == '*' || *spelling.at == ',') &&
		    span_equals(conversion->in, span_of("()")))
			conversion->in.at = conversion->in.end;
	}
	return kind != NO_OPERATOR;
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

	if (span_is_empty(scope) && span_take(&rest, "{default arg"))
		span_skip_past(&rest, '}');
	else if (span_is_empty(scope))
		span_take(&rest, "(anonymous namespace)");
	if ((!span_is_empty(scope) && !plain_name_is_hidden_scope(scope)) ||
	    !span_take(&rest, "::"))
		return false;
	*written = rest;
	return true;
}

/* Rust writes `{{closure}}`, `{closure#1}`, `{shim:vtable#0}`, or a capital for other kinds:
 * `{K#0}`. */
static bool convert_closure(struct conversion *conversion)
{
	struct span *in = &conversion->in;
	const char *start = in->at;

	if (span_take(in, "{{closure}}")) {
		put_string(conversion->name, PLAIN_NAME_CLOSURE);
		return true;
	}
	if (!span_take(in, "{closure#") && !span_take(in, "{shim") &&
	    !(*start == '{' && ascii_is_upper(span_peek(*in, 1))))
		return false;
	span_skip_past(in, '}');
	add_detail(conversion, (struct span){ start, in->at });
	put_string(conversion->name, PLAIN_NAME_CLOSURE);
	return true;
}

static bool expand_std_alias(struct conversion *conversion)
{
	struct span so_far = span_over(conversion->name->chars, conversion->name->length);

	plain_name_take_helper_phrase(&so_far);
	if (!span_equals(so_far, span_of("std::")))
		return false;
	for (size_t i = 0; i < sizeof(std_aliases) / sizeof(*std_aliases); i++) {
		struct span rest = conversion->in;

		if (!span_take(&rest, std_aliases[i].name) || !span_starts_with(rest, "::"))
			continue;
		conversion->in = rest;
		put_string(conversion->name, "basic_");
		put_string(conversion->name, std_aliases[i].name);
		/* Without parameters, the short name means every instance of the template. */
		if (memchr(rest.at, '(', span_bytes(rest)))
			add_detail(conversion, span_of(std_aliases[i].arguments));
		return true;
	}
	return false;
}

static void close_rust_type(struct conversion *conversion)
{
	if (!close_group(&conversion->in, '<'))
		conversion->in.at = conversion->in.end;
	conversion->open_brackets--;
}

static bool take_binder(struct span *written)
{
	return span_starts_with(*written, "for<") && span_take(written, "for") &&
	       take_group(written) && span_take(written, " ");
}

static bool open_rust_type(struct conversion *conversion)
{
	struct span *in = &conversion->in;
	struct span rest = *in;

	if (conversion->name->length || *in->at != '<')
		return false;
	if (!conversion->open_brackets++ && take_group(&rest))
		add_detail(conversion, (struct span){ in->at, rest.at });
	in->at++;
	while (span_take(in, "&") || span_take(in, "*const ") || span_take(in, "*") ||
	       span_take(in, "mut ") || span_take(in, "dyn ") || take_binder(in))
		;
	if (span_starts_with(*in, "[") || span_starts_with(*in, "(") ||
	    span_starts_with(*in, "fn(") || span_starts_with(*in, "unsafe ") ||
	    span_starts_with(*in, "extern ")) {
		close_rust_type(conversion);
		put_string(conversion->name, PLAIN_NAME_UNNAMED);
	}
	return true;
}

/* Returns false if nothing that is special at the start of a scope stands there. */
static bool convert_scope_start(struct conversion *conversion)
{
	if (take_hidden_scope(&conversion->in) || convert_closure(conversion) ||
	    open_rust_type(conversion))
		return true;
	return !conversion->is_in_place &&
	       (convert_operator(conversion) || expand_std_alias(conversion));
}

static bool is_in_module_name(char c)
{
	return ascii_is_word(c) || c == '.';
}

static void convert_piece(struct conversion *conversion)
{
	struct span *in = &conversion->in;
	const char *start = in->at;

	if (conversion->open_brackets && (*start == ' ' || *start == '+' || *start == '>')) {
		close_rust_type(conversion);
	} else if (take_arguments(in)) {
		if (!conversion->open_brackets)
			add_detail(conversion, (struct span){ start, in->at });
	} else if (span_take(in, "[abi:")) {
		span_skip_past(in, ']');
	} else if (span_take(in, "@")) {
		span_take_while(in, is_in_module_name);
	} else if (!conversion->is_in_place && span_take(in, ELLIPSIS)) {
		put(conversion->name, '*');
	} else if (!span_take(in, " ")) {
		if (*start == '\\' && span_bytes(*in) > 1)
			put(conversion->name, span_next(in));
		put(conversion->name, span_next(in));
	}
}

void plain_name_of_source(struct span written, struct text *name,
			  struct plain_name_details *details)
{
	struct conversion conversion = { written, name, details, written.at == name->chars, 0 };
	const struct plain_name_helper *helper = plain_name_take_helper_phrase(&conversion.in);

	name->length = 0;
	put_string(name, helper ? helper->phrase : "");

	size_t start = name->length;

	while (!span_is_empty(conversion.in))
		if ((name->length != start && !ends_with(name, "::")) ||
		    !convert_scope_start(&conversion))
			convert_piece(&conversion);
	if (ends_with(name, "::") && name->length > strlen("::"))
		name->length -= strlen("::");
	name->chars[name->length] = '\0';
}
