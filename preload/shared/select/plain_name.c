#include "shared/select/plain_name.h"

static const char *const clone_suffixes[] = {
	".constprop", ".isra",	     ".part",	     ".llvm",
	".lto_priv",  ".localalias", ".specialized", ".__uniq",
};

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

static bool is_cold_fragment(struct span symbol)
{
	symbol = without_number(symbol);
	return span_take_suffix(&symbol, ".cold");
}

bool plain_name_of_symbol(struct span symbol, struct text *name)
{
	if (span_take(&symbol, "_Z"))
		return !is_cold_fragment(symbol) && (plain_name_of_legacy_rust(symbol, name) ||
						     plain_name_of_itanium(symbol, name));
	return span_take(&symbol, "_R") && !is_cold_fragment(symbol) &&
	       plain_name_of_rust(symbol, name);
}

char plain_name_initial(const char *symbol)
{
	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return symbol[0];
	if (symbol[1] == 'R')
		return '\0';

	const char *at = symbol + strlen("_Z");

	if (*at == 'T' || *at == 'G') /* Tables, thunks and guards go by their mangled names. */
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
	if (name->length)
		text_add_bytes(name, "::", strlen("::"));
	text_add_bytes(name, scope.at, span_bytes(scope));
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
