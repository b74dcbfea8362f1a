#include "shared/select/plain_name.h"
#include "shared/select/alias.h"

static const char *const clone_suffixes[] = {
	".constprop", ".isra",	     ".part",	     ".llvm",
	".lto_priv",  ".localalias", ".specialized", ".__uniq",
};

static const struct plain_name_helper helpers[] = {
	{ "Th", "non-virtual thunk to " },	{ "Tv", "virtual thunk to " },
	{ "Tc", "covariant return thunk to " }, { "TH", "TLS init function for " },
	{ "TW", "TLS wrapper function for " },	{ "GTt", "transaction clone for " },
	{ "GI", "initializer for module " },
};

const struct plain_name_helper *plain_name_take_helper_code(struct span *mangled)
{
	for (size_t i = 0; i < sizeof(helpers) / sizeof(*helpers); i++)
		if (span_take(mangled, helpers[i].code))
			return &helpers[i];
	return NULL;
}

const struct plain_name_helper *plain_name_take_helper_phrase(struct span *written)
{
	for (size_t i = 0; i < sizeof(helpers) / sizeof(*helpers); i++)
		if (span_take(written, helpers[i].phrase))
			return &helpers[i];
	return NULL;
}

static struct span without_number(struct span symbol)
{
	struct span rest = symbol;

	while (!span_is_empty(rest) && ascii_is_digit(rest.end[-1]))
		rest.end--;
	return rest.end != symbol.end && span_take_suffix(&rest, ".") ? rest : symbol;
}

static bool take_clone_suffix(struct span *symbol)
{
	struct span rest = without_number(*symbol);

	for (size_t i = 0; i < sizeof(clone_suffixes) / sizeof(*clone_suffixes); i++) {
		if (span_take_suffix(&rest, clone_suffixes[i]) && !span_is_empty(rest)) {
			*symbol = rest;
			return true;
		}
	}
	return false;
}

struct span plain_name_strip_clone(struct span symbol)
{
	if (memchr(symbol.at, '.', span_bytes(symbol)))
		while (take_clone_suffix(&symbol))
			;
	return symbol;
}

bool plain_name_may_lack_result(struct span symbol)
{
	do {
		struct span rest = without_number(symbol);

		if (span_take_suffix(&rest, ".isra") || span_take_suffix(&rest, ".part"))
			return true;
	} while (take_clone_suffix(&symbol));
	return false;
}

static bool is_cold_fragment(struct span symbol)
{
	symbol = without_number(symbol);
	return span_take_suffix(&symbol, ".cold");
}

static bool of_fortran(struct span symbol, struct text *name)
{
	struct span module;
	struct span procedure;

	if (!alias_split_fortran(symbol, &module, &procedure))
		return false;
	plain_name_add_scope(name, module);
	plain_name_add_scope(name, procedure);
	return true;
}

bool plain_name_of_symbol(struct span symbol, struct text *name)
{
	if (is_cold_fragment(symbol))
		return false;
	if (plain_name_of_legacy_rust(symbol, name))
		return true;
	if (span_take(&symbol, "_Z"))
		return plain_name_of_itanium(symbol, name);
	return span_take(&symbol, "_R") ? plain_name_of_rust(symbol, name)
					: of_fortran(symbol, name);
}

char plain_name_initial(const char *symbol)
{
	if (symbol[0] != '_')
		return symbol[0];
	if (symbol[1] != 'Z')
		return '\0';

	const char *at = symbol + strlen("_Z");

	/* Tables and type information go by their mangled names. */
	if (*at == 'T' && (at[1] == 'V' || at[1] == 'I' || at[1] == 'S'))
		return symbol[0];
	while (*at == 'N' || *at == 'K' || *at == 'L')
		at++;
	if (*at == 'S')
		return 's';
	if (!ascii_is_digit(*at))
		return '\0';
	while (ascii_is_digit(*at))
		at++;
	return (char)(ascii_is_lower(*at) || ascii_is_upper(*at) ? *at : '\0');
}

bool plain_name_is_hidden_scope(struct span scope)
{
	return span_starts_with(scope, "_GLOBAL__N") || span_equals(scope, span_of("__cxx11")) ||
	       span_equals(scope, span_of("__1"));
}

void plain_name_add_scope(struct text *name, struct span scope)
{
	/* A helper's phrase ends in a space. */
	if (name->length && name->chars[name->length - 1] != ' ')
		text_add_bytes(name, "::", strlen("::"));
	text_add_bytes(name, scope.at, span_bytes(scope));
}

void plain_name_add_character(struct text *name, uint32_t code)
{
	static const uint8_t first_marks[] = { 0, 0xc0, 0xe0, 0xf0 };
	enum {
		BITS_PER_BYTE = 6
	};
	size_t further = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
	char bytes[sizeof(code)];

	for (size_t i = further; i; i--, code >>= BITS_PER_BYTE)
		bytes[i] = (char)(ASCII_BEYOND | (code & ((1 << BITS_PER_BYTE) - 1)));
	bytes[0] = (char)(first_marks[further] | code);
	text_add_bytes(name, bytes, further + 1);
}

size_t plain_name_take_length(struct span *mangled)
{
	size_t bytes = 0;

	while (ascii_is_digit(span_peek(*mangled, 0)) && bytes <= span_bytes(*mangled))
		bytes = bytes * 10 + (*mangled->at++ - '0');
	return bytes < span_bytes(*mangled) ? bytes : span_bytes(*mangled);
}

struct span plain_name_take_identifier(struct span *mangled)
{
	size_t bytes = plain_name_take_length(mangled);

	mangled->at += bytes;
	return span_over(mangled->at - bytes, bytes);
}
