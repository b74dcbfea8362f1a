#include "shared/settings/config_line.h"
#include "shared/settings/setting_table.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct config_reader config_reader_over(char *text)
{
	return (struct config_reader){ .at = text };
}

static bool take(struct config_reader *reader, const char *prefix)
{
	size_t bytes = strlen(prefix);

	if (*reader->at != *prefix || strncmp(reader->at, prefix, bytes) != 0)
		return false;
	reader->at += bytes;
	return true;
}

static bool take_line_end(struct config_reader *reader)
{
	bool has_ended = take(reader, "\r\n") || take(reader, "\n") || take(reader, "\r");

	reader->lines_read += has_ended;
	return has_ended;
}

static void skip_comment(struct config_reader *reader)
{
	while (*reader->at && *reader->at != '\n' && *reader->at != '\r')
		reader->at++;
}

/* A `#` within a word is part of it, as in `{lambda()#1}`. */
static bool starts_comment(const char *at, struct span before)
{
	return *at == '#' && (span_is_empty(before) || ascii_is_space(before.end[-1]));
}

/* Joins continued lines, and drops comments and the invisible marks that editors leave. */
static struct span take_line(struct config_reader *reader)
{
	char *start = reader->at;
	char *out = start;
	char quote = '\0';

	while (*reader->at && !take_line_end(reader)) {
		if (take(reader, BYTE_ORDER_MARK))
			continue;
		if (!quote && starts_comment(reader->at, (struct span){ start, out })) {
			skip_comment(reader);
			continue;
		}

		char c = (char)(take(reader, NO_BREAK_SPACE) ? ' ' : *reader->at++);

		if (c == '\\' && take_line_end(reader))
			c = ' ';
		if (c == quote)
			quote = '\0';
		else if (!quote && (c == '"' || c == '\'') &&
			 (out == start || !ascii_is_word(out[-1])))
			quote = c;
		if (out != start || !ascii_is_space(c))
			*out++ = c;
	}
	return span_trim((struct span){ start, out });
}

static bool is_key_character(char c)
{
	return ascii_is_word(c) || c == '-';
}

static struct span without_prefix(struct span key)
{
	size_t bytes = strlen(SETTING_PREFIX);

	span_take(&key, "--");
	if (span_bytes(key) > bytes &&
	    span_equals_any_case(span_over(key.at, bytes), span_of(SETTING_PREFIX)))
		key.at += bytes;
	return key;
}

/* `clock` is a function too, and `operator==` and `ns::f` are patterns. */
static bool take_assignment_sign(struct span *rest, struct span key)
{
	if (span_is_empty(key) || span_equals(key, span_of("operator")))
		return false;
	if (span_take(rest, "="))
		return true;
	if (span_starts_with(*rest, ": "))
		return span_take(rest, ":");
	return setting_find(key) && !span_starts_with(*rest, "::") && span_take(rest, ":");
}

static struct span take_key(struct span *line)
{
	struct span rest = *line;

	if (span_take(&rest, "export "))
		rest = span_trim(rest);

	struct span key = without_prefix(span_take_while(&rest, is_key_character));

	rest = span_trim(rest);
	if (!take_assignment_sign(&rest, key))
		return span_over(line->at, 0);
	*line = span_trim(rest);
	return key;
}

static struct span unquote(struct span value)
{
	char quote = span_peek(value, 0);

	if ((quote != '"' && quote != '\'') ||
	    memchr(value.at + 1, quote, span_bytes(value) - 1) != value.end - 1)
		return value;
	return (struct span){ value.at + 1, value.end - 1 };
}

static bool is_section_heading(struct span line)
{
	if (!span_take(&line, "["))
		return false;
	span_skip_past(&line, ']');
	return span_is_empty(line);
}

bool config_read_line(struct config_reader *reader, struct config_line *line)
{
	while (*reader->at) {
		char *start = reader->at;

		line->number = reader->lines_read + 1;

		struct span value = take_line(reader);

		if (span_is_empty(value) || is_section_heading(value))
			continue;
		line->key = take_key(&value);
		value = unquote(value);
		start[value.end - start] = '\0';
		line->value = value.at;
		return true;
	}
	return false;
}
