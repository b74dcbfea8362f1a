#include "shared/select/value_spec.h"
#include "shared/select/alias.h"
#include "shared/select/glob.h"
#include "shared/select/pattern_syntax.h"
#include "shared/text/text.h"
#include <limits.h>

/* Patterns are parsed as they are needed, on a stack that may be a signal handler's. */
#define MAX_NAME_BYTES 160
#define MAX_ITEMS 1024
#define MAX_OFFSET (1 << 28)

static const char *last_of(struct span text, char wanted)
{
	for (const char *at = text.end; at > text.at; at--)
		if (at[-1] == wanted)
			return at - 1;
	return NULL;
}

static bool take_any_case(struct span *text, const char *word)
{
	size_t bytes = strlen(word);

	if (span_bytes(*text) < bytes ||
	    !span_equals_any_case(span_over(text->at, bytes), span_of(word)))
		return false;
	text->at += bytes;
	return true;
}

/* Fails unless all of the text is a decimal number up to `most`. */
static bool read_number(struct span text, uint32_t most, uint32_t *number)
{
	*number = 0;
	for (const char *at = text.at; at < text.end; at++)
		if (!ascii_is_digit(*at) || (*number = *number * 10 + (*at - '0')) > most)
			return false;
	return !span_is_empty(text);
}

static const struct value_type {
	char name[sizeof("id32")];
	uint8_t kind;
	bool is_unsigned;
	uint16_t bytes;
} types[] = {
	{ "i8", FIELD_SIZE, false, 1 },
	{ "u8", FIELD_SIZE, true, 1 },
	{ "i16", FIELD_SIZE, false, 2 },
	{ "u16", FIELD_SIZE, true, 2 },
	{ "i32", FIELD_SIZE, false, 4 },
	{ "u32", FIELD_SIZE, true, 4 },
	{ "i64", FIELD_SIZE, false, 8 },
	{ "u64", FIELD_SIZE, true, 8 },
	{ "id", FIELD_ID, false, 0 },
	{ "id32", FIELD_ID, false, 4 },
	{ "uid", FIELD_ID, true, 8 },
	{ "ptr", FIELD_POINTER, false, 8 },
	{ "f32", FIELD_FLOAT, false, 4 },
	{ "f64", FIELD_FLOAT, false, 8 },
	{ "str", FIELD_STRING, false, VALUE_USUAL_STRING_BYTES },
};

bool value_spec_set_type(struct value_recipe *recipe, struct span type)
{
	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
		if (span_equals_any_case(type, span_of(types[i].name))) {
			recipe->kind = types[i].kind;
			recipe->is_unsigned = types[i].is_unsigned;
			recipe->bytes = types[i].bytes;
			return true;
		}
	}

	uint32_t bytes;

	recipe->needs_no_nul = take_any_case(&type, "char");
	if ((!recipe->needs_no_nul && !take_any_case(&type, "str")) ||
	    !read_number(type, TUPLE_MAX_STRING_BYTES, &bytes))
		return false;
	recipe->kind = FIELD_STRING;
	recipe->bytes = bytes;
	return bytes;
}

#define EXPECTED_VALUE \
	"expected FUNCTION:arg1 to FUNCTION:arg16, FUNCTION:ret, FUNCTION:errno or FUNCTION:PARAMETER"

static const char *parse_base(struct span *text, struct value_item *item)
{
	if (item->member_key && span_take(text, VALUE_ABSENT))
		return NULL;

	const bool is_raw = span_take(text, "@");
	const struct span word = span_take_while(text, ascii_is_word);
	struct span digits = word;
	uint32_t number;

	if ((is_raw || take_any_case(&digits, "arg")) && read_number(digits, MAX_OFFSET, &number)) {
		item->recipe.source = number;
		item->recipe.is_in_integer_register = is_raw;
		return number >= 1 && number <= VALUE_MAX_ARGUMENT ? NULL : EXPECTED_VALUE;
	}
	if (is_raw) {
		item->recipe.source = VALUE_SOURCE_STACK;
		return span_is_empty(word) ? NULL : EXPECTED_VALUE;
	}
	if (span_equals_any_case(word, span_of("ret")))
		item->recipe.source = VALUE_SOURCE_RETURN;
	else if (span_equals_any_case(word, span_of("errno")))
		item->recipe.source = VALUE_SOURCE_ERRNO;
	else if (span_is_empty(word) || ascii_is_digit(*word.at))
		return EXPECTED_VALUE;
	else
		item->has_names = true;
	return NULL;
}

static const char *parse_step(struct span *text, struct value_item *item)
{
	struct value_recipe *recipe = &item->recipe;
	const bool reads = span_take(text, "->");
	const char sign = (char)(reads ? '>' : span_next(text));
	struct span word = span_take_while(text, ascii_is_word);
	uint32_t number;

	if (((reads || sign == '.') && !span_is_empty(word) && !ascii_is_digit(*word.at)) ||
	    (sign == '[' && read_number(word, MAX_OFFSET, &number) && span_take(text, "]")))
		item->has_names = true;
	else if (!(reads || sign == '+') || !read_number(word, MAX_OFFSET, &number))
		return "expected ->FIELD, .FIELD, [INDEX], ->OFFSET or +OFFSET after the value";
	else if (recipe->read_count <= VALUE_MAX_READS) {
		recipe->offsets[recipe->read_count] += number;
		recipe->read_count += reads;
	}
	return NULL;
}

static const char *parse_bits(struct span text, struct value_recipe *recipe)
{
	const uint32_t word_bits = CHAR_BIT * WORD_BYTES;
	uint32_t first;
	uint32_t count;

	if (!read_number(span_take_while(&text, ascii_is_digit), word_bits, &first) ||
	    !span_take(&text, "%") || !read_number(text, word_bits - first, &count) || !count)
		return "expected .FIELD for a field, or %FIRST_BIT%BITS within 64 bits";
	recipe->first_bit = first;
	recipe->bit_count = count;
	return NULL;
}

static const char *parse_expression(struct span text, struct value_item *item)
{
	struct value_recipe *recipe = &item->recipe;
	size_t stars = 0;

	while (span_take(&text, "*"))
		stars++;

	const char *fault = parse_base(&text, item);

	while (!fault && !span_is_empty(text) && *text.at != '%')
		fault = parse_step(&text, item);
	if (!fault && span_take(&text, "%"))
		fault = parse_bits(text, recipe);
	if (recipe->read_count + stars > VALUE_MAX_READS)
		return "a value may lie behind at most 6 pointers";
	recipe->read_count += stars;
	return fault;
}

static const char *check_recipe(const struct value_item *item)
{
	const struct value_recipe *recipe = &item->recipe;

	if (recipe->source == VALUE_SOURCE_ERRNO &&
	    (!value_recipe_is_direct(recipe) || item->has_names || !span_is_empty(item->type)))
		return "errno takes no type, and is no pointer";
	if (item->has_names || recipe->kind != FIELD_FLOAT)
		return NULL;
	if (recipe->offsets[recipe->read_count])
		return "no offset can be added to a floating-point value";
	if (!recipe->read_count && recipe->source != VALUE_SOURCE_RETURN &&
	    recipe->source > VALUE_MAX_FLOAT_ARGUMENT)
		return "only the first 8 floating-point arguments can be recorded";
	return NULL;
}

static const char *parse_item(struct value_item *item)
{
	const char *colon = last_of(item->text, ':');

	if (!colon || colon == item->text.at || colon[-1] == ':')
		return EXPECTED_VALUE;
	item->pattern = span_trim((struct span){ item->text.at, colon });
	if (span_starts_with(item->pattern, PATTERN_MEMBER) &&
	    text_read_number(item->pattern.at + strlen(PATTERN_MEMBER), 16, &item->member_key) !=
		    colon)
		return EXPECTED_VALUE;

	struct span text = span_trim((struct span){ colon + 1, item->text.end });
	const char *slash = last_of(text, '/');

	if (slash) {
		item->type = (struct span){ slash + 1, text.end };
		text.end = slash;
		if (!value_spec_set_type(&item->recipe, item->type))
			return "expected one of the types /i8, /i16, /i32, /i64, /u8, /u16, /u32, /u64, /id, /id32, /uid, /ptr, /f32, /f64, /str, /str1 to /str1024, or /char1 to /char1024";
	}

	const char *equals = last_of(text, '=');

	item->label = (struct span){ text.at, equals ?: text.end };
	if (equals)
		text.at = equals + 1;
	if (span_is_empty(item->label))
		return EXPECTED_VALUE;

	const char *fault = parse_expression(text, item);

	if (!fault && equals && item->has_names)
		return "only a value without names can be given a label";
	return fault ?: check_recipe(item);
}

/* Spaces part the items of a list, but not where they stand beside an item's colon. */
static bool goes_on(struct span text, struct span rest)
{
	if (span_is_empty(text) || span_is_empty(span_take_while(&rest, ascii_is_space)))
		return false;
	return span_peek(rest, 0) == ':'
		       ? span_peek(rest, 1) != ':'
		       : text.end[-1] == ':' && !span_is_empty(rest) && *rest.at != ',';
}

bool value_spec_take(struct span *list, struct value_item *item)
{
	struct span text = pattern_take_item(list);

	while (goes_on(text, *list))
		text.end = pattern_take_item(list).end;
	*item = (struct value_item){ .text = text, .pattern = text };
	item->fault = parse_item(item);
	return !span_is_empty(text);
}

const char *value_spec_check(const char *list)
{
	struct span rest = span_of(list);
	size_t count = 0;

	for (struct value_item item; value_spec_take(&rest, &item);) {
		char plain[MAX_NAME_BYTES + 1];
		struct pattern pattern;

		if (item.fault)
			return item.fault;
		pattern_parse(item.pattern, plain, sizeof(plain), &pattern);
		if (pattern.excludes)
			return "an exclusion has no value to record";
		if (pattern.is_source)
			return "a source file cannot be named here; name the function";
		if (pattern.plain_bytes == MAX_NAME_BYTES)
			return "a name is too long; shorten it with a wildcard";
		if (++count > MAX_ITEMS)
			return "at most 1,024 values can be listed";

		struct span later = rest;
		size_t of_pattern = 1;

		for (struct value_item other; value_spec_take(&later, &other);)
			of_pattern += span_equals(other.pattern, item.pattern);
		if (of_pattern > TUPLE_MAX_FIELDS)
			return "at most 8 values can be recorded for each function";
	}
	return NULL;
}

bool value_spec_has_names(const char *list)
{
	struct span rest = span_of(list);

	for (struct value_item item; value_spec_take(&rest, &item);)
		if (item.has_names)
			return true;
	return false;
}

uint64_t value_member_key(const char *symbol, uint64_t address)
{
	return text_hash(text_hash(TEXT_HASH_SEED, &address, sizeof(address)), symbol,
			 pattern_symbol_bytes(symbol)) |
	       1;
}

bool value_item_matches(const struct value_item *item, const struct value_subject *subject)
{
	const char *symbol = subject->symbol;
	char plain[MAX_NAME_BYTES];
	struct pattern pattern;

	if (item->member_key)
		return item->member_key == value_member_key(symbol, subject->address);
	pattern_parse(item->pattern, plain, sizeof(plain), &pattern);
	if (!pattern_matches(&pattern, symbol, subject->object_path))
		return false;
	/* The second argument of printf is the third of __printf_chk. */
	return !value_recipe_is_argument(&item->recipe) ||
	       !alias_moves_arguments(span_of(symbol)) ||
	       glob_matches(span_of(plain), span_of(symbol));
}

void value_spec_patterns(const char *list, char *patterns)
{
	struct span rest = span_of(list);
	struct text text = text_over(patterns, span_bytes(rest) + 1);
	struct span previous = span_of("");

	for (struct value_item item; value_spec_take(&rest, &item); previous = item.pattern) {
		if (span_equals(item.pattern, previous))
			continue;
		if (text.length)
			text_add(&text, ",");
		text_add_bytes(&text, item.pattern.at, span_bytes(item.pattern));
	}
}
