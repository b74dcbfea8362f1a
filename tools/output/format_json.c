#include "output/document.h"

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

static bool is_same_group(const char *left, const char *right)
{
	return left && right ? !strcmp(left, right) : left == right;
}

static void row(struct document *document, const struct datum *data)
{
	struct json_writer *json = &document->json;
	const char *group = NULL;

	json_break(json);
	json_open(json, NULL, '{');
	for (size_t i = 0; i < document->table.column_count; i++) {
		const struct column *column = &document->table.columns[i];

		if (!is_same_group(group, column->group)) {
			if (group)
				json_close(json, '}');
			if ((group = column->group))
				json_open(json, group, '{');
		}
		json_put(json, column->key, data[i]);
	}
	if (group)
		json_close(json, '}');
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
