#include "choose/substitutes.h"
#include "choose/census.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "shared/text/span.h"
#include "shared/text/text.h"
#include <string.h>

#define LONGEST_NAME_BYTES 64
#define ONLY_A_MACRO "sigsetjmp"

/* Returns the name without the marks of a standard's or a fortified variant. */
static struct span without_variant_marks(struct span name)
{
	static const char *const standards[] = { "__isoc99_", "__isoc23_", "__xpg_", "__sysv_" };

	for (size_t i = 0; i < sizeof(standards) / sizeof(*standards); i++)
		if (span_take(&name, standards[i]))
			return name;

	struct span inner = name;

	if (span_take(&inner, "__") &&
	    (span_take_suffix(&inner, "_chk") || span_take_suffix(&inner, "_2") ||
	     span_equals(inner, span_of(ONLY_A_MACRO))))
		return inner;
	return name;
}

static void add_if_named(const char *import, struct span start, struct span end)
{
	struct object *libc = objects_libc();
	char name[LONGEST_NAME_BYTES];
	struct text text = text_over(name, sizeof(name));

	text_add_bytes(&text, start.at, span_bytes(start));
	text_add_bytes(&text, end.at, span_bytes(end));
	if (libc && census_is_named(name, libc) && !selection_times(NULL, import, libc) &&
	    (dynamic_find_function(&libc->dynamic, name, 0) || !strcmp(name, ONLY_A_MACRO)) &&
	    dynamic_find_function(&libc->dynamic, import, 0))
		census_add(FINDING_SUBSTITUTED, libc, name, import);
}

void substitutes_add(const char *import)
{
	struct span name = without_variant_marks(span_of(import));

	if (name.at != import)
		add_if_named(import, name, span_of(""));
	/* The mark of large files may lie inside, as in readdir64_r. */
	for (const char *at = name.at; at < name.end; at++) {
		struct span rest = { at, name.end };

		if (*at == '6' && span_take(&rest, "64")) {
			add_if_named(import, (struct span){ name.at, at }, rest);
			return;
		}
	}
}
