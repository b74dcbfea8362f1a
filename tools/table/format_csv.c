#include "table/document.h"
#include "table/escape.h"
#include "table/list.h"
#include "table/numbers.h"

/* A spreadsheet runs a cell that begins with one of these, quoted or not. */
#define FORMULA_STARTS "=+-@"
/* Some spreadsheets split at semicolons. */
#define NEEDS_QUOTES ",;\""

static void put_text(FILE *stream, const char *text)
{
	AUTO_FREE char *escaped = escape_for_terminal(text);
	char first = escaped[strspn(escaped, " ")];
	bool is_quoted = strpbrk(escaped, NEEDS_QUOTES);

	if (is_quoted)
		fputc_unlocked('"', stream);
	if (first && strchr(FORMULA_STARTS, first))
		fputc_unlocked('\'', stream);
	for (const char *at = escaped; *at; at++) {
		if (*at == '"')
			fputc_unlocked('"', stream);
		fputc_unlocked(*at, stream);
	}
	if (is_quoted)
		fputc_unlocked('"', stream);
}

static void end_cell(struct document *document, size_t column)
{
	fputc_unlocked(column + 1 < document->table.column_count ? ',' : '\n', document->stream);
}

static void begin_table(struct document *document)
{
	for (size_t i = 0; i < document->table.column_count; i++) {
		put_text(document->stream, document->table.columns[i].key);
		end_cell(document, i);
	}
}

static void row(struct document *document, const struct datum *data)
{
	for (size_t i = 0; i < document->table.column_count; i++) {
		AUTO_FREE char *list = datum_is_list(data[i]) ? list_whole(data[i]) : NULL;

		if (list)
			put_text(document->stream, list);
		else if (datum_flat(data[i]).kind == DATUM_TEXT)
			put_text(document->stream, datum_flat(data[i]).text);
		else if (datum_flat(data[i]).kind != DATUM_NONE)
			fputs_unlocked(number_plain(&data[i]).text, document->stream);
		end_cell(document, i);
	}
}

const struct format format_csv = { .name = "csv", .begin_table = begin_table, .row = row };
