#include "table/json.h"
#include "table/escape.h"
#include "table/numbers.h"

#define FIRST_BEYOND_16_BITS 0x10000
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define CODES_PER_SURROGATE 0x400

static bool needs_no_quoting(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
			return false;
	return true;
}

static void put_character(FILE *stream, unsigned code)
{
	if (code >= FIRST_BEYOND_16_BITS) {
		code -= FIRST_BEYOND_16_BITS;
		fprintf(stream, "\\u%04X\\u%04X", HIGH_SURROGATES + code / CODES_PER_SURROGATE,
			LOW_SURROGATES + code % CODES_PER_SURROGATE);
	} else if (code < ' ' || code > '~') {
		fprintf(stream, "\\u%04X", code);
	} else {
		if (code == '"' || code == '\\')
			fputc_unlocked('\\', stream);
		fputc_unlocked((int)code, stream);
	}
}

/* All in ASCII, so that no control character reaches a terminal this way either. */
static void put_string(FILE *stream, const char *text)
{
	fputc_unlocked('"', stream);
	if (needs_no_quoting(text)) {
		fputs_unlocked(text, stream);
	} else {
		AUTO_FREE char *valid = escape_invalid_utf8(text);

		for (const char *rest = valid; *rest;)
			put_character(stream, escaped_take_character(&rest));
	}
	fputc_unlocked('"', stream);
}

static void begin_item(struct json_writer *writer, const char *key)
{
	if (writer->needs_comma)
		fputs_unlocked(writer->needs_newline || writer->is_tight ? "," : ", ",
			       writer->stream);
	if (writer->needs_newline)
		fputc_unlocked('\n', writer->stream);
	writer->needs_newline = false;
	writer->needs_comma = true;
	if (key) {
		put_string(writer->stream, key);
		fputs_unlocked(": ", writer->stream);
	}
}

void json_open(struct json_writer *writer, const char *key, char bracket)
{
	begin_item(writer, key);
	fputc_unlocked(bracket, writer->stream);
	writer->needs_comma = false;
}

void json_close(struct json_writer *writer, char bracket)
{
	fputc_unlocked(bracket, writer->stream);
	writer->needs_comma = true;
}

static void put_simple(struct json_writer *writer, const char *key, struct datum datum)
{
	begin_item(writer, key);
	if (datum.kind == DATUM_TEXT)
		put_string(writer->stream, datum.text);
	else
		fputs_unlocked(datum.kind == DATUM_NONE ? "null" : number_plain(&datum).text,
			       writer->stream);
}

void json_put(struct json_writer *writer, const char *key, struct datum datum)
{
	if (datum.kind == DATUM_FIELDS) {
		json_open(writer, key, '{');
		for (size_t i = 0; i < datum.fields->count; i++)
			put_simple(writer, datum.fields->items[i].key,
				   datum.fields->items[i].datum);
		json_close(writer, '}');
	} else if (datum_is_list(datum)) {
		json_open(writer, key, '[');
		for (const struct list_item *item = datum.list; item; item = item->next)
			put_simple(writer, NULL, datum_text(list_item_text(item, datum.kind)));
		json_close(writer, ']');
	} else {
		put_simple(writer, key, datum);
	}
}

void json_put_literal(struct json_writer *writer, const char *key, const char *text)
{
	begin_item(writer, key);
	fputs_unlocked(text, writer->stream);
}

void json_break(struct json_writer *writer)
{
	writer->needs_newline = true;
}
