#include "annotate/ranking.h"
#include "annotate/view/listing_cells.h"
#include "annotate/view/listing_view.h"

enum {
	COLUMN_FUNCTION,
	COLUMN_OBJECT,
	COLUMN_FIRST_MEASURE,
	MAX_COLUMNS = COLUMN_FIRST_MEASURE + MEASURE_COUNT
};

static void print_row(const struct ranked *ranked, const struct sample_set *set,
		      struct document *document)
{
	bool is_text = document->format == &format_text;
	const char *path = ranked->file ? ranked->file->path : NULL;
	struct datum measures[MEASURE_COUNT];
	struct datum data[MAX_COLUMNS] = {
		datum_text(ranked->name || !is_text ? ranked->name
			   : path		    ? "(unknown)"
						    : "(generated code)"),
		datum_text(path && is_text ? basename(path) : path),
	};
	size_t count = COLUMN_FIRST_MEASURE;

	measure_cells(set, &ranked->samples, &set->total, is_text, measures);
	for (int i = 0; i < MEASURE_COUNT; i++)
		if (measure_is_known(set, i))
			data[count++] = measures[i];
	document_row(document, data);
}

void ranking_print(const struct intern_table *ranking, const struct sample_set *set, size_t top,
		   struct document *document)
{
	struct column columns[MAX_COLUMNS] = {
		[COLUMN_FUNCTION] = COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
		[COLUMN_OBJECT] = COLUMN("object", "OBJECT", STYLE_TEXT, 1),
	};
	size_t count = COLUMN_FIRST_MEASURE;

	for (int i = 0; i < MEASURE_COUNT; i++)
		if (measure_is_known(set, i))
			columns[count++] = listing_columns[FIELD_FIRST_MEASURE + i];
	document_line(document, "%s of %s, in user mode",
		      words_count(set->total.counts[0], "sample").text, set->events[0]);
	document_field(document, "event", datum_text(set->events[0]));
	document_field(document, "all_samples", datum_count(set->total.counts[0]));
	document_begin_table(document, (struct table){ "functions", columns, count, false });
	for (size_t i = 0; i < ranking->items.count && (!top || i < top); i++)
		print_row(ranking->items.items[i], set, document);
	document_end_table(document);
}
