/* Plain names from Rust's first scheme: a C++ nested name that ends in a hash, with escapes. */
#include "shared/select/plain_name.h"

#define HASH_PREFIX "17h"
#define HASH_DIGITS 16

/* Each is the character, then its escape. */
static const char escapes[][8] = {
	"@$SP$", "*$BP$", "&$RF$", "<$LT$", ">$GT$", "($LP$", ")$RP$", ",$C$",
};

static bool take_hash(struct span *mangled)
{
	if (!span_take_suffix(mangled, "E") || span_bytes(*mangled) < HASH_DIGITS)
		return false;
	mangled->end -= HASH_DIGITS;
	return span_take_suffix(mangled, HASH_PREFIX);
}

static char take_character(struct span *identifier)
{
	if (*identifier->at != '$')
		return span_next(identifier);
	for (size_t i = 0; i < sizeof(escapes) / sizeof(*escapes); i++)
		if (span_take(identifier, escapes[i] + 1))
			return escapes[i][0];

	uint64_t code = '?';

	/* The hash's `h` ends these digits at the latest. */
	if (span_take(identifier, "$u"))
		text_read_number(identifier->at, 16, &code);
	span_skip_past(identifier, '$');
	return (char)code;
}

static void add_identifier(struct text *name, struct span identifier)
{
	if (span_starts_with(identifier, "_$"))
		identifier.at++;
	plain_name_add_scope(name, span_of(""));
	while (!span_is_empty(identifier)) {
		if (span_take(&identifier, "..")) {
			text_add(name, "::");
		} else {
			char c = take_character(&identifier);

			text_add_bytes(name, &c, 1);
		}
	}
}

bool plain_name_of_legacy_rust(struct span after_prefix, struct text *name)
{
	struct span path = after_prefix;

	if (!span_take(&path, "N") || !take_hash(&path))
		return false;
	while (ascii_is_digit(span_peek(path, 0)))
		add_identifier(name, plain_name_take_identifier(&path));
	plain_name_of_source(span_over(name->chars, name->length), name);
	return name->length;
}
