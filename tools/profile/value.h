/* The recorded values of a call, and how they are written. */
#ifndef TSCPROF_TOOLS_PROFILE_VALUE_H
#define TSCPROF_TOOLS_PROFILE_VALUE_H

#include "profile/registry.h"
#include "table/table.h"

/* Besides those of enum trace_field_kind. Both stand for many values. */
enum {
	VALUE_RANGE = FIELD_KINDS, /* The word is a value_group(). */
	VALUE_OTHERS,
};

/* One value, and with the rest of its list a tuple. Like all of the registry, each exists once. */
struct value {
	const struct value *next;
	const char *label;
	const char *string;
	const struct object
		*object; /* that a pointer leads into; the word is then a link-time address */
	uint64_t word;
	uint16_t kind;
	uint8_t bytes; /* of a floating-point number */
	bool is_large; /* The word has no sign, and its top bit is set. */
	uint32_t source;

	struct fields *fields; /* See value_fields(). */
};

/* The strings must be the registry's. */
const struct value *registry_value(struct registry *registry, struct value identity);

/*
 * The list by label, and as the text `("/etc/hosts", 0) = 3`. This opens binaries, so call it only
 * while no other thread is at work.
 */
const struct fields *value_fields(const struct value *list);

/* The first value alone: an integer, or else bare text. */
static inline struct datum value_first(const struct value *list)
{
	return value_fields(list)->items[0].datum;
}

/* The same if there is only one, and otherwise the text of all. */
static inline struct datum value_brief(const struct value *list)
{
	return list->next ? datum_text(value_fields(list)->text) : value_first(list);
}

/* Of a function's first value. */
static inline bool value_is_large(const struct definition *definition, uint64_t word)
{
	return definition->value_source & VALUE_IS_UNSIGNED && (int64_t)word < 0;
}

/* A call's only value, where that is an integer. */
static inline struct datum value_of_call(const struct definition *definition, int64_t word)
{
	return value_is_large(definition, word) ? datum_count(word) : datum_integer(word);
}

void value_deinit(struct value *value);

#endif
