/*
 * Patterns and symbols meet as plain names: `ns::Class::method`, with no template arguments,
 * parameters, ABI tags, hashes, or anonymous or inline namespaces. The preload has no demangler
 * and may not allocate, so it decodes just this much, in bounded space, from any bytes.
 */
#ifndef TSCPROF_SHARED_SELECT_PLAIN_NAME_H
#define TSCPROF_SHARED_SELECT_PLAIN_NAME_H

#include "shared/text/span.h"
#include "shared/text/text.h"

/* Longer names are cut. */
#define PLAIN_NAME_BYTES 320

/* Follows `operator` in place of a type, and ends the name: a class's conversions are overloads. */
#define PLAIN_NAME_CONVERSION " cast"

/* Any of a Rust function's closures. */
#define PLAIN_NAME_CLOSURE "{closure}"

/* A Rust type that has no name, such as a slice, a tuple or a function pointer. */
#define PLAIN_NAME_UNNAMED "_"

/* Code that a C++ compiler makes for another function or a variable, and names after it. */
struct plain_name_helper {
	char code[sizeof("GTt")];
	char phrase[sizeof("covariant return thunk to ")];
};

/* These take a helper's code or its phrase from the start. They return NULL if none is there. */
const struct plain_name_helper *plain_name_take_helper_code(struct span *mangled);
const struct plain_name_helper *plain_name_take_helper_phrase(struct span *written);

/* The symbol without the suffixes, such as .constprop.0, that compilers give to their clones. */
struct span plain_name_strip_clone(struct span symbol);

/* Whether it is one of the clones in which gcc leaves out a result that no caller uses. */
bool plain_name_may_lack_result(struct span symbol);

static inline bool plain_name_is_mangled(struct span symbol)
{
	return span_starts_with(symbol, "_Z") || span_starts_with(symbol, "_R");
}

/* Returns false unless the symbol encodes the scopes of a C++, Rust or Fortran name. */
bool plain_name_of_symbol(struct span symbol, struct text *name);

/* The first character of the symbol's plain name and its alias, if a glance can tell; else NUL. */
char plain_name_initial(const char *symbol);

/* Something that a plain name leaves out and that tells namesakes apart, such as `(int) const`. */
struct plain_name_detail {
	size_t position; /* in the plain name */
	struct span text;
};

struct plain_name_details {
	struct plain_name_detail *items;
	size_t capacity;
	size_t count; /* It may exceed the capacity. */
};

/* From a name as people and demanglers write it. `name` may write over `written`. */
void plain_name_of_source(struct span written, struct text *name,
			  struct plain_name_details *details);

/* Takes one word, character, operator or pair of brackets. A space within it separates nothing. */
void plain_name_take_piece(struct span *written);

/* Takes a word such as `unsigned`, which can only be part of a type, if it is there. */
bool plain_name_take_type_keyword(struct span *written);

/* The whole of a name in Rust's first scheme, with its generic arguments and without its hash. */
bool plain_name_spell_legacy_rust(struct span symbol, struct text *name);

/* For the decoders. */
bool plain_name_of_itanium(struct span after_prefix, struct text *name);
bool plain_name_of_legacy_rust(struct span symbol, struct text *name);
bool plain_name_of_rust(struct span after_prefix, struct text *name);
void plain_name_add_scope(struct text *name, struct span scope);
/* Adds a Unicode character in UTF-8. */
void plain_name_add_character(struct text *name, uint32_t code);
bool plain_name_is_hidden_scope(struct span scope);
/* Takes a decimal length, which is cut down to what is left of the input. */
size_t plain_name_take_length(struct span *mangled);
/* Takes a decimal length and that many bytes. */
struct span plain_name_take_identifier(struct span *mangled);

#endif
