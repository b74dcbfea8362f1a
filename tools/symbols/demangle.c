#include "symbols/demangle.h"
#include "base/memory.h"
#include "base/words.h"
#include "shared/select/plain_name.h"
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* Back-references let a short symbol stand for gigabytes. */
#define MAX_NAME_BYTES (16 << 10)

struct demangled {
	struct text text;
	jmp_buf too_long;
};

typedef int demangler(const char *symbol, int options, demangle_callbackref add, void *context);

static void add_piece(const char *piece, size_t bytes, void *context)
{
	struct demangled *name = context;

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
	if (!demangler(symbol, DMGL_PARAMS | DMGL_ANSI, add_piece, &name) || !name.text.length)
		return NULL;
	return memory_copy_string(buffer);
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

	if (!span_starts_with(original, "_Z") && !span_starts_with(original, "_R"))
		return TAKE(mangled);

	/* Rust's older names are valid C++ ones too, so Rust goes first. */
	char *name = try_with(rust_demangle_callback, mangled)
			     ?: try_with(cplus_demangle_v3_callback, mangled);

	/* Between the parentheses, the mark leaves the name fit to be pasted as a pattern. */
	if (name && is_deleting_destructor(original, name)) {
		name[strlen(name) - 1] = '\0';
		words_append(&name, "deleting)");
	}
	return name ? name : TAKE(mangled);
}
