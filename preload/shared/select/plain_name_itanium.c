/* Plain names from C++ symbols, which follow the Itanium C++ ABI, section 5.1. */
#include "shared/select/itanium_skip.h"
#include "shared/select/plain_name.h"

#define OPERATOR_CODE_BYTES 2

/* Each is a code followed by what comes after the word `operator`. */
static const char operators[][12] = {
	"nw new", "na new[]", "dl delete", "da delete[]", "aw co_await", "ps+",	 "ng-",
	"ad&",	  "de*",      "co~",	   "pl+",	  "mi-",	 "ml*",	 "dv/",
	"rm%",	  "an&",      "or|",	   "eo^",	  "aS=",	 "pL+=", "mI-=",
	"mL*=",	  "dV/=",     "rM%=",	   "aN&=",	  "oR|=",	 "eO^=", "ls<<",
	"rs>>",	  "lS<<=",    "rS>>=",	   "eq==",	  "ne!=",	 "lt<",	 "gt>",
	"le<=",	  "ge>=",     "ss<=>",	   "nt!",	  "aa&&",	 "oo||", "pp++",
	"mm--",	  "cm,",      "pm->*",	   "pt->",	  "cl()",	 "ix[]", "li\"\"",
};

static const char *const std_templates['z' - 'a' + 1] = {
	['a' - 'a'] = "allocator",     ['b' - 'a'] = "basic_string",
	['s' - 'a'] = "basic_string",  ['d' - 'a'] = "basic_iostream",
	['i' - 'a'] = "basic_istream", ['o' - 'a'] = "basic_ostream",
};

struct decoder {
	struct span in;
	struct text *name;
	struct span class_name; /* for a constructor or destructor to repeat */
	bool is_complete;	/* Nothing that follows counts. */
};

static void add_class(struct decoder *decoder, struct span identifier)
{
	decoder->class_name = identifier;
	if (!span_starts_with(identifier, "_") || !plain_name_is_hidden_scope(identifier))
		plain_name_add_scope(decoder->name, identifier);
}

static bool decode_std(struct decoder *decoder)
{
	plain_name_add_scope(decoder->name, span_of("std"));
	if (span_take(&decoder->in, "t"))
		return true;

	char letter = span_next(&decoder->in);
	const char *template = ascii_is_lower(letter) ? std_templates[letter - 'a'] : NULL;

	if (template)
		add_class(decoder, span_of(template));
	return template;
}

static bool decode_operator(struct decoder *decoder)
{
	plain_name_add_scope(decoder->name, span_of("operator"));
	if (span_take(&decoder->in, "cv")) {
		text_add(decoder->name, PLAIN_NAME_CONVERSION);
		decoder->is_complete = true;
		return true;
	}
	for (size_t i = 0; i < sizeof(operators) / sizeof(*operators); i++) {
		if (operators[i][0] == decoder->in.at[0] &&
		    operators[i][1] == span_peek(decoder->in, 1)) {
			text_add(decoder->name, operators[i] + OPERATOR_CODE_BYTES);
			decoder->in.at += OPERATOR_CODE_BYTES;

			struct span suffix = operators[i][OPERATOR_CODE_BYTES] == '"'
						     ? plain_name_take_identifier(&decoder->in)
						     : span_of("");

			text_add_bytes(decoder->name, suffix.at, span_bytes(suffix));
			return true;
		}
	}
	return false;
}

static bool decode_structor(struct decoder *decoder, bool is_destructor)
{
	/* An inheriting constructor goes on to name its base class. */
	decoder->is_complete = span_take(&decoder->in, "I");
	plain_name_add_scope(decoder->name, span_of(is_destructor ? "~" : ""));
	text_add_bytes(decoder->name, decoder->class_name.at, span_bytes(decoder->class_name));
	return ascii_is_digit(span_next(&decoder->in));
}

static bool decode_unnamed(struct decoder *decoder)
{
	bool is_lambda = span_next(&decoder->in) == 'l';

	if (is_lambda && !itanium_skip_list(&decoder->in))
		return false;

	/* The first has no index, and the second has the index 0. */
	uint64_t ordinal = 1;

	if (ascii_is_digit(span_peek(decoder->in, 0))) {
		uint64_t index = 0;

		while (ascii_is_digit(span_peek(decoder->in, 0)))
			index = index * 10 + (span_next(&decoder->in) - '0');
		ordinal = index + 2;
	}
	plain_name_add_scope(decoder->name, span_of(is_lambda ? "{lambda#" : "{unnamedtype#"));
	text_add_decimal(decoder->name, ordinal);
	text_add(decoder->name, "}");
	return span_take(&decoder->in, "_");
}

/* The module that a name is attached to is written `name@module`, and left out. */
static void skip_module(struct span *mangled)
{
	while (span_take(mangled, "WP") || span_take(mangled, "W"))
		plain_name_take_identifier(mangled);
}

static bool decode_component(struct decoder *decoder)
{
	skip_module(&decoder->in);
	span_take(&decoder->in, "F"); /* a friend with constraints */
	span_take(&decoder->in, "L"); /* internal linkage */

	char first = span_peek(decoder->in, 0);

	if (ascii_is_digit(first)) {
		add_class(decoder, plain_name_take_identifier(&decoder->in));
		return true;
	}
	if (ascii_is_lower(first))
		return decode_operator(decoder);
	span_next(&decoder->in);
	if (first == 'S')
		return decode_std(decoder);
	if (first == 'C' || first == 'D')
		return decode_structor(decoder, first == 'D');
	return first == 'U' && decode_unnamed(decoder);
}

static bool skip_tags_and_arguments(struct decoder *decoder)
{
	while (span_take(&decoder->in, "B"))
		plain_name_take_identifier(&decoder->in);
	if (span_take(&decoder->in, "I") && !itanium_skip_list(&decoder->in))
		return false;
	span_take(&decoder->in, "M"); /* a member whose initialiser holds a lambda */
	return true;
}

static bool is_qualifier(char c)
{
	return c == 'r' || c == 'V' || c == 'K' || c == 'R' || c == 'O' || c == 'H';
}

static bool decode_name(struct decoder *decoder)
{
	if (!span_take(&decoder->in, "N")) {
		if (span_take(&decoder->in, "St"))
			plain_name_add_scope(decoder->name, span_of("std"));
		return decode_component(decoder);
	}
	span_take_while(&decoder->in, is_qualifier);
	while (!decoder->is_complete && !span_take(&decoder->in, "E"))
		if (!decode_component(decoder) ||
		    (!decoder->is_complete && !skip_tags_and_arguments(decoder)))
			return false;
	return true;
}

/* A thunk adjusts a pointer by one number after `h`, or by two after `v`. */
static void skip_adjustment(struct span *mangled, char kind)
{
	span_skip_past(mangled, '_');
	if (kind == 'v')
		span_skip_past(mangled, '_');
}

static void decode_helper(struct decoder *decoder)
{
	struct span *in = &decoder->in;
	const struct plain_name_helper *helper = plain_name_take_helper_code(in);
	char kind = (char)(helper ? helper->code[1] : '\0');

	text_add(decoder->name, helper ? helper->phrase : "");
	if (kind == 'h' || kind == 'v')
		skip_adjustment(in, kind);
	for (int i = 0; kind == 'c' && i < 2; i++)
		skip_adjustment(in, span_next(in));
	for (const char *separator = ""; kind == 'I' && span_take(in, "W"); separator = ".") {
		text_add(decoder->name, span_take(in, "P") ? ":" : separator);

		struct span part = plain_name_take_identifier(in);

		text_add_bytes(decoder->name, part.at, span_bytes(part));
		decoder->is_complete = true;
	}
}

bool plain_name_of_itanium(struct span after_prefix, struct text *name)
{
	struct decoder decoder = { .in = after_prefix, .name = name, .class_name = span_of("") };
	size_t enclosing_functions = 0;

	decode_helper(&decoder);
	while (span_take(&decoder.in, "Z"))
		enclosing_functions++;
	while (!decoder.is_complete) {
		if (!decode_name(&decoder))
			return false;
		if (!enclosing_functions-- || decoder.is_complete)
			break;
		if (!itanium_skip_list(&decoder.in))
			return false;
		if (span_take(&decoder.in, "d")) /* within a default argument */
			span_skip_past(&decoder.in, '_');
	}
	return name->length;
}
