/*
 * The language of TSCPROF_ARGS: a list of items, each of which names one value of some functions.
 *
 *	PATTERN:[LABEL=][*...]BASE[STEP...][%FIRST_BIT%BITS][/TYPE]
 *
 * A base is argN, ret or errno. `@` is the address of the arguments on the stack, and `@N` is the
 * integer register of argN, even for a float. A step is +N, or ->N to read the word at that offset.
 *
 * Names of parameters, and the steps ->FIELD, .FIELD and [INDEX], are for the launcher. It puts
 * members before such an item: one for each function, without names, and with `=` and a
 * value_member_key() in hexadecimal as its pattern. A member's base is `-` if its function does not
 * have the value.
 */
#ifndef TSCPROF_SHARED_SELECT_VALUE_SPEC_H
#define TSCPROF_SHARED_SELECT_VALUE_SPEC_H

#include "shared/format/trace_format.h"
#include "shared/text/span.h"

#define VALUE_MAX_ARGUMENT 16
#define VALUE_MAX_FLOAT_ARGUMENT 8
#define VALUE_MAX_READS 6
#define VALUE_USUAL_STRING_BYTES 200

/* How to come by one value of a call. */
struct value_recipe {
	uint16_t item;	/* its place in the list */
	uint8_t source; /* an argument's number, VALUE_SOURCE_RETURN or VALUE_SOURCE_ERRNO */
	uint8_t kind;	/* enum trace_field_kind */
	uint16_t bytes; /* of a number, or 0 if unknown; the most of a string */
	bool is_unsigned;
	bool needs_no_nul;	     /* A string that fills its bytes is whole. */
	bool is_in_integer_register; /* whatever its type */
	uint8_t first_bit;
	uint8_t bit_count; /* 0 unless the number is only a part of its word */
	uint8_t read_count;
	/* One is added before each read, and another after the last. */
	uint32_t offsets[VALUE_MAX_READS + 1];
};

static inline bool value_recipe_is_argument(const struct value_recipe *recipe)
{
	return recipe->source <= VALUE_SOURCE_STACK;
}

/* Whether the value is its source as it stands. */
static inline bool value_recipe_is_direct(const struct value_recipe *recipe)
{
	return !recipe->read_count && !recipe->offsets[0] && !recipe->bit_count &&
	       recipe->source != VALUE_SOURCE_STACK;
}

/* A function whose values may be listed. */
struct value_subject {
	const char *symbol;
	const char *object_path; /* may be NULL */
	uint64_t address;	 /* at link time */
	bool is_glibc;		 /* Then its prototype may be known. */
	bool is_patched;
};

struct value_item {
	struct span text;
	struct span pattern;
	struct span label;   /* what a report calls the value */
	struct span type;    /* without its slash; empty if there is none */
	bool has_names;	     /* Then the label is all that is known, and the recipe is unusable. */
	uint64_t member_key; /* 0 unless it is a member */
	const char *fault;   /* NULL if it is well formed */
	struct value_recipe recipe;
};

#define VALUE_ABSENT "-"

/* Whether it begins with argN, and needs no names. */
static inline bool value_item_is_by_position(const struct value_item *item)
{
	return item->recipe.source != VALUE_SOURCE_NONE &&
	       value_recipe_is_argument(&item->recipe) && !item->recipe.is_in_integer_register &&
	       !item->has_names;
}

/* Takes the next item from the list. Returns false at its end. */
bool value_spec_take(struct span *list, struct value_item *item);

/* Returns a static description of the first fault, or NULL. */
const char *value_spec_check(const char *list);

bool value_spec_has_names(const char *list);

/* Writes the list's patterns as a pattern list. `patterns` has room for a copy of `list`. */
void value_spec_patterns(const char *list, char *patterns);

/* Gives the recipe a type such as "i32". Returns false if there is none of that name. */
bool value_spec_set_type(struct value_recipe *recipe, struct span type);

/* Namesakes may have other types, so a member means one name at one address. Never 0. */
uint64_t value_member_key(const char *symbol, uint64_t address);

bool value_item_matches(const struct value_item *item, const struct value_subject *subject);

#endif
