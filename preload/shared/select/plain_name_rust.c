/*
 * Plain names from Rust's v0 symbols (the rustc book, "v0 Symbol Format"). The grammar is a table,
 * and what remains to be read is a small stack of goals, so nothing recurses.
 */
#include "shared/select/plain_name.h"
#include "shared/select/punycode.h"

#define MAX_GOALS 96
#define MAX_RETURNS 8
#define MAX_STEPS 4096 /* Back references could otherwise loop. */
#define BASE 62

/*
 * Goals: p path, t type, c constant, i identifier, n namespace, d disambiguator, l lifetime,
 * a generic arguments, s signature, b trait bounds, q associated types, r return from a back
 * reference, u a type without a name, z a closure. One in upper case is read but left out of the
 * name.
 */
static const char productions['Z' - 'A' + 1][5] = {
	['A' - 'A'] = "uTC", ['C' - 'A'] = "di",   ['D' - 'A'] = "b",  ['F' - 'A'] = "uS",
	['I' - 'A'] = "pA",  ['M' - 'A'] = "dPt",  ['N' - 'A'] = "n",  ['O' - 'A'] = "t",
	['P' - 'A'] = "t",   ['Q' - 'A'] = "lt",   ['R' - 'A'] = "lt", ['S' - 'A'] = "uT",
	['T' - 'A'] = "uA",  ['X' - 'A'] = "dPtP", ['Y' - 'A'] = "tP",
};

static const char basic_types['z' - 'a' + 1][6] = {
	"i8",	"bool",	 "char",  "f64", "str", "f32", "",
	"u8",	"isize", "usize", "",	 "i32", "u32", "i128",
	"u128", "_",	 "",	  "",	 "i16", "u16", PLAIN_NAME_UNNAMED,
	"",	"",	 "i64",	  "u64", "!",
};

struct decoder {
	struct span whole;
	struct span in;
	struct text *name;
	unsigned goal_count;
	unsigned return_count;
	char goals[MAX_GOALS];
	uint32_t returns[MAX_RETURNS];
};

static bool expect(struct decoder *decoder, const char *goals, bool is_silent)
{
	size_t count = strlen(goals);

	if (!count || decoder->goal_count + count > MAX_GOALS)
		return false;
	while (count--)
		decoder->goals[decoder->goal_count++] =
			(char)(is_silent ? ascii_upper(goals[count]) : goals[count]);
	return true;
}

static void skip_tagged_number(struct span *in, const char *tag)
{
	if (span_take(in, tag))
		span_skip_past(in, '_');
}

static uint64_t take_base62(struct span *in)
{
	uint64_t number = 0;

	if (span_take(in, "_"))
		return 0;
	for (char c; (c = span_next(in)) && c != '_';)
		number = number * BASE + (ascii_is_digit(c)   ? c - '0'
					  : ascii_is_lower(c) ? c - 'a' + 10
							      : c - 'A' + 10 + ('z' - 'a' + 1));
	return number + 1;
}

static bool follow_back_reference(struct decoder *decoder, bool is_silent)
{
	uint64_t target = take_base62(&decoder->in);

	if (is_silent)
		return true;
	if (target >= span_bytes(decoder->whole) || decoder->return_count == MAX_RETURNS)
		return false;
	decoder->returns[decoder->return_count++] = decoder->in.at - decoder->whole.at;
	decoder->in.at = decoder->whole.at + target;
	return expect(decoder, "tr", false);
}

static bool read_identifier(struct decoder *decoder, bool is_silent)
{
	struct span *in = &decoder->in;
	bool is_punycode = span_take(in, "u");

	if (!ascii_is_digit(span_peek(*in, 0)))
		return false;

	size_t bytes = span_take(in, "0") ? 0 : plain_name_take_length(in);

	if (bytes < span_bytes(*in))
		span_take(in, "_");

	struct span identifier = span_over(in->at, bytes);

	in->at += bytes;
	if (is_silent || !bytes)
		return true;
	plain_name_add_scope(decoder->name, is_punycode ? span_of("") : identifier);
	if (is_punycode)
		punycode_decode(identifier, decoder->name);
	return true;
}

static bool read_path_or_type(struct decoder *decoder, bool is_silent)
{
	char tag = span_next(&decoder->in);

	if (tag == 'B')
		return follow_back_reference(decoder, is_silent);
	if (ascii_is_upper(tag))
		return expect(decoder, productions[tag - 'A'], is_silent);
	if (ascii_is_lower(tag) && !is_silent)
		plain_name_add_scope(decoder->name, span_of(basic_types[tag - 'a']));
	return ascii_is_lower(tag);
}

static bool read_argument(struct decoder *decoder)
{
	if (span_take(&decoder->in, "E"))
		return true;
	if (span_peek(decoder->in, 0) == 'L')
		return expect(decoder, "la", true);
	return expect(decoder, span_take(&decoder->in, "K") ? "ca" : "ta", true);
}

static bool read_signature(struct decoder *decoder)
{
	skip_tagged_number(&decoder->in, "G");
	span_take(&decoder->in, "U");

	bool names_abi = span_take(&decoder->in, "K") && !span_take(&decoder->in, "C");

	return expect(decoder, names_abi ? "iat" : "at", true);
}

static bool read_goal(struct decoder *decoder, char goal)
{
	struct span *in = &decoder->in;
	bool is_silent = ascii_is_upper(goal);

	switch (ascii_lower(goal)) {
	case 'a':
		return read_argument(decoder);
	case 'b':
		skip_tagged_number(in, "G");
		return expect(decoder, span_take(in, "E") ? "l" : "pQB", is_silent);
	case 'c':
		if (!span_take(in, "p"))
			span_skip_past(in, '_');
		return true;
	case 'd':
		skip_tagged_number(in, "s");
		return true;
	case 'i':
		return read_identifier(decoder, is_silent);
	case 'l':
		skip_tagged_number(in, "L");
		return true;
	case 'n':
		/* Closures and shims have namespaces in upper case. */
		return expect(decoder, ascii_is_upper(span_next(in)) ? "pdIz" : "pdi", is_silent);
	case 'q':
		return !span_take(in, "p") || expect(decoder, "itq", true);
	case 'r':
		in->at = decoder->whole.at + decoder->returns[--decoder->return_count];
		return true;
	case 's':
		return read_signature(decoder);
	case 'u':
	case 'z':
		if (!is_silent)
			plain_name_add_scope(
				decoder->name,
				span_of(goal == 'u' ? PLAIN_NAME_UNNAMED : PLAIN_NAME_CLOSURE));
		return true;
	default:
		return read_path_or_type(decoder, is_silent);
	}
}

bool plain_name_of_rust(struct span after_prefix, struct text *name)
{
	struct decoder decoder = { .whole = after_prefix, .in = after_prefix, .name = name };

	/* The outermost generic arguments come last and add nothing, so they need not be read. */
	span_take(&decoder.in, "I");
	if (span_peek(decoder.in, 0) != 'N')
		return false;
	expect(&decoder, "p", false);
	for (unsigned steps = 0; decoder.goal_count; steps++)
		if (steps == MAX_STEPS || !read_goal(&decoder, decoder.goals[--decoder.goal_count]))
			return false;
	return true;
}
