#include "symbols/demangle.h"
#include "base/memory.h"
#include "base/words.h"
#include "shared/select/pattern_syntax.h"
#include "shared/select/plain_name.h"
#include "symbols/llvm_demangler.h"
#include <inttypes.h>
#include <setjmp.h>
#include <string.h>

#ifndef HAVE_LIBIBERTY
#define DEMANGLE_OPTIONS 0
#define cplus_demangle_v3_callback NULL
#else
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
/* A return type tells no functions apart, and would stand before or around the name. */
#define DEMANGLE_OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP)
#endif

#ifndef HAVE_RUST_DEMANGLER
#define rust_demangle_callback NULL
#endif

/* Back-references let a short symbol stand for gigabytes. */
#define MAX_NAME_BYTES (16 << 10)
#define MAX_CONSTRAINTS 8

struct demangled {
	struct text text;
	jmp_buf too_long;
};

typedef int demangler(const char *symbol, int options, void (*add)(const char *, size_t, void *),
		      void *context);

static void add_piece(const char *piece, size_t bytes, void *context)
{
	struct demangled *name = context;

	/* Rust's demangler passes NULL for an empty piece. */
	if (bytes)
		text_add_bytes(&name->text, piece, bytes);
	if (name->text.overflowed)
		longjmp(name->too_long, 1);
}

static char *try_with(demangler *demangler, const char *symbol)
{
	char buffer[MAX_NAME_BYTES];
	struct demangled name = { .text = text_over(buffer, sizeof(buffer)) };

	if (setjmp(name.too_long))
		return NULL;
	if (!demangler || !demangler(symbol, DEMANGLE_OPTIONS, add_piece, &name) ||
	    !name.text.length)
		return NULL;
	return memory_copy_string(buffer);
}

/* Fortran's names and Rust's older ones are simple, and libiberty leaves escapes in the latter. */
static char *try_own(struct span symbol)
{
	char buffer[MAX_NAME_BYTES];
	struct text name = text_over(buffer, sizeof(buffer));
	bool is_read = plain_name_is_mangled(symbol) ? plain_name_spell_legacy_rust(symbol, &name)
						     : plain_name_of_symbol(symbol, &name);

	return is_read && !name.overflowed ? memory_copy_string(buffer) : NULL;
}

/* Whether a name, given as a pattern, is just one, and selects the symbol. */
static bool leads_back(const char *name, const char *symbol)
{
	struct span list = span_of(name);
	size_t capacity = PATTERN_PLAIN_BYTES(strlen(name));
	AUTO_FREE char *plain = memory_zeroed(capacity, 1);
	struct pattern pattern;

	pattern_parse(pattern_take_item(&list), plain, capacity, &pattern);
	return pattern.text == name && span_is_empty(list) && !pattern.is_glob &&
	       pattern_matches(&pattern, symbol, NULL);
}

static char *try_llvm(const char *symbol)
{
	AUTO_FREE char *name = llvm_demangle(symbol);

	/* What is local to a template comes after that template's return type. */
	for (struct span rest = span_of(name ?: ""); !span_is_empty(rest);
	     plain_name_take_piece(&rest))
		if ((rest.at == name || rest.at[-1] == ' ') && leads_back(rest.at, symbol))
			return memory_copy_string(rest.at);
	return NULL;
}

/* A function's constraint comes last, begins with `Q`, and says nothing that a reader needs. */
static char *try_without_constraint(const char *symbol)
{
	const char *at = symbol;

	for (int tries = 0; tries < MAX_CONSTRAINTS && (at = strchr(at + 1, 'Q')); tries++) {
		AUTO_FREE char *cut =
			memory_format("%.*s%s", (int)(at - symbol), symbol, strchrnul(at, '.'));
		AUTO_FREE char *name = try_with(cplus_demangle_v3_callback, cut);

		if (name && leads_back(name, symbol))
			return TAKE(name);
	}
	return NULL;
}

/* Of the demanglers' names, this is the best that can be pasted as a pattern. */
static char *demangle_mangled(const char *symbol)
{
	bool is_rust = symbol[1] == 'R';
	AUTO_FREE char *first =
		try_with(is_rust ? rust_demangle_callback : cplus_demangle_v3_callback, symbol);
	char buffer[PLAIN_NAME_BYTES];
	struct text plain = text_over(buffer, sizeof(buffer));

	if ((first && leads_back(first, symbol)) || !plain_name_of_symbol(span_of(symbol), &plain))
		return TAKE(first);

	char *name = is_rust ? NULL : try_without_constraint(symbol) ?: try_llvm(symbol);
	uint32_t hash = text_hash(TEXT_HASH_SEED, symbol, strlen(symbol));

	/* The hash stands for what could not be read, and keeps overloads apart. */
	return name ?: memory_format("%s(#%08" PRIx32 ")", buffer, hash);
}

/* It calls the destructor proper, so under one name each deleted object would count twice. */
static bool is_deleting_destructor(struct span symbol, const char *name)
{
	struct span printed = span_of(name);

	return span_take_suffix(&symbol, "D0Ev") && span_take_suffix(&printed, "()") &&
	       strstr(name, "::~");
}

char *demangle(const char *symbol)
{
	struct span original = plain_name_strip_clone(span_of(symbol));
	AUTO_FREE char *mangled = memory_copy_prefix(original.at, span_bytes(original));
	char *name = try_own(original);

	if (!name && plain_name_is_mangled(original))
		name = demangle_mangled(mangled);
	/* Between the parentheses, the mark leaves the name fit to be pasted as a pattern. */
	if (name && is_deleting_destructor(original, name)) {
		name[strlen(name) - 1] = '\0';
		words_append(&name, "deleting)");
	}
	return name ? name : TAKE(mangled);
}
