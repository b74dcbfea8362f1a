#include "table/document.h"

/* Raised when a field changes its meaning or goes away, not when one is added. */
#define JSON_VERSION 1

static void field(struct document *document, const char *key, struct datum datum)
{
	json_break(&document->json);
	json_put(&document->json, key, datum);
}

static void begin(struct document *document)
{
	document->json = (struct json_writer){ .stream = document->stream };
	json_open(&document->json, NULL, '{');
	field(document, "version", datum_integer(JSON_VERSION));
	field(document, "unit", datum_text(unit_names[document->unit]));
}

static void begin_table(struct document *document)
{
	json_break(&document->json);
	json_open(&document->json, document->table.key, '[');
}

static bool is_in_group(const struct column *column, const char *group)
{
	return column->group && !strcmp(column->group, group);
}

/* A group stands where its first column does. */
static void put_group_if_first(struct json_writer *json, const struct table *table, size_t first,
			       const struct datum *data)
{
	const struct column *columns = table->columns;
	const char *group = columns[first].group;

	for (size_t i = first; i-- > 0;)
		if (is_in_group(&columns[i], group))
			return;
	json_open(json, group, '{');
	for (size_t i = first; i < table->column_count; i++)
		if (is_in_group(&columns[i], group))
			json_put(json, columns[i].key, data[i]);
	json_close(json, '}');
}

static void put_cell(struct json_writer *json, const struct table *table, size_t column,
		     const struct datum *data)
{
	if (table->columns[column].group)
		put_group_if_first(json, table, column, data);
	else
		json_put(json, table->columns[column].key, data[column]);
}

static void put_rows(struct json_writer *json, const char *key, const struct rows *rows)
{
	const size_t columns = rows->table.column_count;

	json_open(json, key, '[');
	for (size_t i = 0; i < rows->count; i++) {
		json_break(json);
		json_open(json, NULL, '{');
		for (size_t column = 0; column < columns; column++)
			put_cell(json, &rows->table, column, &rows->data[i * columns]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void row(struct document *document, const struct datum *data)
{
	struct json_writer *json = &document->json;

	json_break(json);
	json_open(json, NULL, '{');
	for (size_t i = 0; i < document->table.column_count; i++) {
		if (data[i].kind == DATUM_ROWS)
			put_rows(json, document->table.columns[i].key, data[i].rows);
		else
			put_cell(json, &document->table, i, data);
	}
	json_close(json, '}');
}

static void end_table(struct document *document)
{
	json_close(&document->json, ']');
}

static void end(struct document *document, char *const *warnings, size_t count)
{
	json_break(&document->json);
	json_open(&document->json, "warnings", '[');
	for (size_t i = 0; i < count; i++)
		field(document, NULL, datum_text(warnings[i]));
	json_close(&document->json, ']');
	fputs("\n}\n", document->stream);
}

const struct format format_json = {
	.name = "json",
	.begin = begin,
	.field = field,
	.begin_table = begin_table,
	.row = row,
	.end_table = end_table,
	.end = end,
};
