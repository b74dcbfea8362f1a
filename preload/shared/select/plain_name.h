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

/* Follows `operator` in place of a type: a class's conversions count as overloads of one name. */
#define PLAIN_NAME_CONVERSION " cast"

/* Any of a Rust function's closures. */
#define PLAIN_NAME_CLOSURE "{closure}"

/* The symbol without the suffixes, such as .constprop.0, that compilers give to their clones. */
struct span plain_name_strip_clone(struct span symbol);

/* Returns false unless the symbol is the mangled name of a C++ or Rust function or variable. */
bool plain_name_of_symbol(struct span symbol, struct text *name);

/* The first character of the symbol's plain name, if a glance can tell it; else NUL. */
char plain_name_initial(const char *symbol);

/* From a name as people and demanglers write it. `name` may write over `written`. */
void plain_name_of_source(struct span written, struct text *name);

/* Takes `operator<<`, `operator new[]` or the like from the start of `written`, if it is there. */
bool plain_name_take_operator(struct span *written);

/* Takes a balanced `<...>` or `(...)` from the start of `written`, if it is there. */
bool plain_name_take_group(struct span *written);

/* For the decoders. */
bool plain_name_of_itanium(struct span after_prefix, struct text *name);
bool plain_name_of_legacy_rust(struct span after_prefix, struct text *name);
bool plain_name_of_rust(struct span after_prefix, struct text *name);
void plain_name_add_scope(struct text *name, struct span scope);
bool plain_name_is_hidden_scope(struct span scope);
/* Takes a decimal length, which is cut down to what is left of the input. */
size_t plain_name_take_length(struct span *mangled);
/* Takes a decimal length and that many bytes. */
struct span plain_name_take_identifier(struct span *mangled);

#endif
