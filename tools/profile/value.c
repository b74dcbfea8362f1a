#include "profile/value.h"
#include "base/errno_name.h"
#include "base/words.h"
#include "symbols/demangle.h"
#include <float.h>
#include <inttypes.h>
#include <string.h>

#define CUT_MARK "…"

const struct value *registry_value(struct registry *registry, struct value identity)
{
	REGISTRY_LOCK(registry);
	return INTERN(&registry->values, &identity, fields, NULL);
}

/* A range has the values from its own up to twice as far from zero. */
static char *range_text(int64_t near, bool is_large)
{
	if ((near >= -1 && near <= 1) || near == INT64_MIN)
		return NULL;

	int64_t far = near + (near > 0 ? near - 1 : near + 1);

	return memory_format(is_large ? "%" PRIu64 "..%" PRIu64 : "%" PRId64 "..%" PRId64,
			     near > 0 ? near : far, near > 0 ? far : near);
}

static char *pointer_text(const struct value *value)
{
	if (!value->object)
		return value->word ? memory_format("%#" PRIx64, value->word)
				   : memory_copy_string("NULL");

	struct binary *binary = registry_binary(value->object);
	struct code_symbol symbol;

	if (!binary || !binary_symbol_at(binary, value->word, &symbol))
		return memory_format("%s+%#" PRIx64, value->object->name, value->word);

	char *text = demangle(symbol.name);

	if (value->word != symbol.start)
		words_append(&text, "+%#" PRIx64, value->word - symbol.start);
	return text;
}

/* The fewest digits that read back as the same number. */
static char *float_text(const struct value *value)
{
	union {
		uint64_t word;
		double wide;
		float narrow;
	} bits = { value->word };
	const bool is_narrow = value->bytes == sizeof(float);
	const double number = is_narrow ? bits.narrow : bits.wide;
	struct words text;

	for (int digits = is_narrow ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		text = words_format("%.*g", digits, number);
		if ((is_narrow ? strtof(text.text, NULL) : strtod(text.text, NULL)) == number)
			break;
	}
	return memory_copy_string(text.text);
}

/* Returns NULL for an integer, and for the errno of a call that succeeded. */
static char *bare_text(const struct value *value)
{
	switch (value->kind) {
	case FIELD_POINTER:
		return pointer_text(value);
	case FIELD_FLOAT:
		return float_text(value);
	case FIELD_STRING:
		return memory_copy_string(value->string);
	case FIELD_CUT_STRING:
		return memory_format("%s" CUT_MARK, value->string);
	case FIELD_ERRNO:
		return value->word ? errno_name((int)value->word) : NULL;
	case FIELD_BAD_POINTER:
		return value->word ? memory_format("(bad pointer %#" PRIx64 ")", value->word)
				   : memory_copy_string("(bad pointer NULL)");
	case FIELD_UNCHECKED:
		return memory_copy_string("(not read under seccomp)");
	case VALUE_RANGE:
		return range_text((int64_t)value->word, value->is_large);
	case VALUE_OTHERS:
		return memory_copy_string("(other values)");
	default:
		return NULL;
	}
}

static struct datum datum_of(const struct value *value)
{
	char *text = bare_text(value);

	if (text || value->kind == FIELD_ERRNO)
		return datum_text(text);
	return value->is_large ? datum_count(value->word) : datum_integer((int64_t)value->word);
}

/* Control characters are left to each format's own escaping. */
static void print_in_list(FILE *out, const struct value *value, struct datum datum)
{
	if (value->string) {
		fputc('"', out);
		for (const char *at = value->string; *at; at++) {
			if (*at == '"' || *at == '\\')
				fputc('\\', out);
			fputc(*at, out);
		}
		fputs(value->kind == FIELD_CUT_STRING ? "\"" CUT_MARK : "\"", out);
	} else if (datum.kind == DATUM_TEXT) {
		fputs(datum.text, out);
	} else {
		fprintf(out, value->is_large ? "%" PRIu64 : "%" PRId64, value->word);
	}
}

static char *list_text(const struct value *list, const struct field *field)
{
	char *text;
	size_t bytes;
	FILE *out = memory_check(open_memstream(&text, &bytes));
	const struct value *value = list;

	fputc('(', out);
	for (; value && value->source < VALUE_SOURCE_ERRNO; value = value->next) {
		fputs(value == list ? "" : ", ", out);
		print_in_list(out, value, field++->datum);
	}
	fputc(')', out);
	for (const char *joint = " = "; value; value = value->next, field++, joint = ", ") {
		if (field->datum.kind == DATUM_NONE)
			continue;
		fputs(value->kind == FIELD_ERRNO ? " " : joint, out);
		print_in_list(out, value, field->datum);
	}
	fclose(out);
	return memory_check(text);
}

const struct fields *value_fields(const struct value *list)
{
	if (list->fields)
		return list->fields;

	size_t count = 0;

	for (const struct value *value = list; value; value = value->next)
		count++;

	struct fields *fields = memory_zeroed(1, sizeof(*fields) + count * sizeof(*fields->items));

	for (const struct value *value = list; value; value = value->next)
		fields->items[fields->count++] = (struct field){ value->label, datum_of(value) };
	fields->text =
		list->kind == VALUE_OTHERS ? bare_text(list) : list_text(list, fields->items);
	return ((struct value *)list)->fields = fields;
}

void value_deinit(struct value *value)
{
	struct fields *fields = value->fields;

	if (!fields)
		return;
	for (size_t i = 0; i < fields->count; i++)
		if (fields->items[i].datum.kind == DATUM_TEXT)
			free((char *)fields->items[i].datum.text);
	free((char *)fields->text);
	free(fields);
}
