#include "shared/settings/setting_table.h"
#include "shared/select/value_spec.h"
#include "shared/text/spelling.h"

#define MAX_COUNT 1000000000
#define MAX_QUOTED_BYTES 100
#define MIN_ABBREVIATION_BYTES 3

/* Even places mean no, and odd places yes. */
#define SWITCH_WORDS "no|yes|0|1|false|true|off|on"

const struct setting setting_table[SETTING_ID_COUNT] = {
#define SETTING(key, type, default_value, short_flag, value_name, help)              \
	{ #key,		  default_value, value_name, offsetof(struct settings, key), \
	  SETTING_##type, short_flag },
#include "shared/settings/settings.def"
#undef SETTING
};

const struct setting *setting_find(struct span key)
{
	for (size_t i = 0; i < SETTING_ID_COUNT; i++)
		if (span_equals_any_case(key, span_of(setting_table[i].key)))
			return &setting_table[i];
	return NULL;
}

/* As `out` and `output_file` both do with `output`. */
static bool begin_alike(struct span a, struct span b)
{
	size_t bytes = span_bytes(a) < span_bytes(b) ? span_bytes(a) : span_bytes(b);

	return bytes >= MIN_ABBREVIATION_BYTES &&
	       span_equals_any_case(span_over(a.at, bytes), span_over(b.at, bytes));
}

const struct setting *setting_nearest(struct span key)
{
	const struct setting *nearest = NULL;
	uint32_t least = SPELLING_FAR;

	for (size_t i = 0; i < SETTING_ID_COUNT; i++) {
		struct span known = span_of(setting_table[i].key);
		uint32_t distance = begin_alike(key, known) ? 1 : spelling_distance(key, known);

		if (distance < least) {
			least = distance;
			nearest = &setting_table[i];
		}
	}
	return nearest;
}

void setting_add_variable_name(struct text *text, const struct setting *setting)
{
	text_add(text, SETTING_PREFIX);
	for (const char *at = setting->key; *at; at++)
		text_add_bytes(text, &(char){ ascii_upper(*at) }, 1);
}

void setting_add_quoted(struct text *text, struct span typed)
{
	bool is_long = span_bytes(typed) > MAX_QUOTED_BYTES;

	text_add(text, "'");
	text_add_printable(text, typed.at, is_long ? MAX_QUOTED_BYTES : span_bytes(typed));
	text_add(text, is_long ? "...'" : "'");
}

static bool is_not_bar(char c)
{
	return c != '|';
}

static bool parse_choice(const char *choices, const char *value, uint32_t *choice)
{
	struct span rest = span_of(choices);

	for (uint32_t i = 0; !span_is_empty(rest); i++, span_next(&rest)) {
		if (span_equals_any_case(span_take_while(&rest, is_not_bar),
					 span_trim(span_of(value)))) {
			*choice = i;
			return true;
		}
	}
	return false;
}

static bool parse_count(const char *value, uint32_t *count)
{
	struct span digits = span_trim(span_of(value));
	uint64_t number = 0;

	if (!span_equals_any_case(digits, span_of("auto")) &&
	    (text_read_number(digits.at, 10, &number) != digits.end || !number ||
	     number > MAX_COUNT))
		return false;
	*count = number;
	return true;
}

static bool parse(const struct setting *setting, const char *value, void *field)
{
	uint32_t word = 0;

	switch (setting->type) {
	case SETTING_CHOICE:
		return parse_choice(setting->value_name, value, field);
	case SETTING_COUNT:
		return parse_count(value, field);
	case SETTING_SWITCH:
		if (!parse_choice(SWITCH_WORDS, value, &word))
			return false;
		*(bool *)field = word % 2;
		return true;
	default:
		*(const char **)field = value;
		return true;
	}
}

bool setting_assign(const struct setting *setting, const char *value, struct settings *settings,
		    struct text *fault)
{
	const char *reason =
		setting == &setting_table[SETTING_ID_args] ? value_spec_check(value) : NULL;

	if (!reason && parse(setting, value, (char *)settings + setting->offset))
		return true;
	text_add(fault, "bad value ");
	setting_add_quoted(fault, span_of(value));
	text_add(fault, ": ");
	if (reason) {
		text_add(fault, reason);
	} else if (setting->type == SETTING_COUNT) {
		text_add(fault, "expected auto or a whole number from 1 to ");
		text_add_decimal(fault, MAX_COUNT);
	} else {
		text_add(fault, "expected ");
		text_add(fault, setting->value_name);
	}
	return false;
}
