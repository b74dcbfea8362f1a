#include "bind/substitutes.h"
#include "bind/census.h"
#include "bind/objects.h"
#include "bind/selection.h"
#include "shared/span.h"
#include "shared/text.h"

#define LONGEST_NAME_BYTES 64

/* Returns false if the name has no mark of a variant. */
static bool take_variant_marks(struct span *name)
{
	struct span whole = *name;
	struct span inner = *name;

	if (!span_take(name, "__isoc99_") && !span_take(name, "__isoc23_") &&
	    span_take(&inner, "__") &&
	    (span_take_suffix(&inner, "_chk") || span_take_suffix(&inner, "_2")))
		*name = inner;
	span_take_suffix(name, "64");
	return span_bytes(*name) < span_bytes(whole);
}

void substitutes_note(const char *import)
{
	struct span original = span_of(import);
	struct object *libc = take_variant_marks(&original) ? objects_libc() : NULL;
	char name[LONGEST_NAME_BYTES];

	if (!libc)
		return;

	struct text text = text_over(name, sizeof(name));

	text_add_bytes(&text, original.at, span_bytes(original));
	if (census_is_named(name, libc) && !selection_times(NULL, import, libc) &&
	    dynamic_find_function(&libc->dynamic, name, 0) &&
	    dynamic_find_function(&libc->dynamic, import, 0))
		census_note(SYMBOL_SUBSTITUTED, libc, name, import);
}
