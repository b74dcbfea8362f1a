/* Names from Rust's first scheme: a C++ nested name that ends in a hash, with escapes. */
#include "shared/select/plain_name.h"

#define HASH_BYTES (sizeof("h0123456789abcdef") - 1)

/* Each is the character, then its escape. */
static const char escapes[][8] = {
	"@$SP$", "*$BP$", "&$RF$", "<$LT$", ">$GT$", "($LP$", ")$RP$", ",$C$",
};

struct decoder {
	struct text *name;
	bool omits_arguments; /* which could crowd the end of the name out of a small buffer */
	size_t omitted_depth;
	uint32_t previous;
};

/* Returns the scopes before the hash. They are empty if the symbol is of another kind. */
static struct span path_of(struct span symbol)
{
	struct span last = span_over(symbol.at, 0);
	struct span path = last;

	if (!span_take(&symbol, "_ZN"))
		return path;
	for (path.at = path.end = symbol.at; ascii_is_digit(span_peek(symbol, 0));) {
		path.end = symbol.at;
		last = plain_name_take_identifier(&symbol);
	}
	if (span_bytes(last) != HASH_BYTES || *last.at != 'h' || !span_take(&symbol, "E") ||
	    !(span_is_empty(symbol) || *symbol.at == '.'))
		path.end = path.at;
	return path;
}

static uint32_t take_escape(struct span *identifier)
{
	for (size_t i = 0; i < sizeof(escapes) / sizeof(*escapes); i++)
		if (span_take(identifier, escapes[i] + 1))
			return escapes[i][0];

	uint64_t code = '?';

	/* The hash's `h` ends these digits at the latest. */
	if (span_take(identifier, "$u"))
		text_read_number(identifier->at, 16, &code);
	span_skip_past(identifier, '$');
	return code ? code : '?';
}

static void add(struct decoder *decoder, uint32_t code)
{
	const struct text *name = decoder->name;
	bool opens_type = !name->length || name->chars[name->length - 1] == '<' ||
			  decoder->previous == '&' || decoder->previous == ' ';

	if (decoder->omits_arguments && code == '<' && (decoder->omitted_depth || !opens_type))
		decoder->omitted_depth++;
	else if (!decoder->omitted_depth)
		plain_name_add_character(decoder->name, code);
	else if (code == '>' && decoder->previous != '-')
		decoder->omitted_depth--;
	decoder->previous = code;
}

static void add_separator(struct decoder *decoder)
{
	add(decoder, ':');
	add(decoder, ':');
}

static void add_identifier(struct decoder *decoder, struct span identifier)
{
	if (span_starts_with(identifier, "_$"))
		identifier.at++;
	while (!span_is_empty(identifier)) {
		if (span_take(&identifier, ".."))
			add_separator(decoder);
		else if (span_starts_with(identifier, ".$GT$") && span_next(&identifier))
			add(decoder, '-');
		else if (*identifier.at == '$')
			add(decoder, take_escape(&identifier));
		else
			add(decoder, (unsigned char)span_next(&identifier));
	}
}

static bool decode(struct span symbol, struct decoder decoder)
{
	for (struct span path = path_of(symbol); !span_is_empty(path);) {
		if (decoder.name->length)
			add_separator(&decoder);
		add_identifier(&decoder, plain_name_take_identifier(&path));
	}
	return decoder.name->length;
}

bool plain_name_spell_legacy_rust(struct span symbol, struct text *name)
{
	return decode(symbol, (struct decoder){ .name = name });
}

bool plain_name_of_legacy_rust(struct span symbol, struct text *name)
{
	if (!decode(symbol, (struct decoder){ .name = name, .omits_arguments = true }))
		return false;
	plain_name_of_source(span_over(name->chars, name->length), name,
			     &(struct plain_name_details){ 0 });
	return name->length;
}
