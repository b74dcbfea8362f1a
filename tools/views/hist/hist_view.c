#include "views/hist/hist_view.h"
#include "table/numbers.h"
#include "views/hist/buckets.h"
#include "views/report/summary.h"

#define NARROWEST_BAR 8
#define WIDEST_BAR 48
/* What the other columns take at most, with their gaps. */
#define FIGURES_WIDTH 48
#define EIGHTHS 8

static const struct column text_columns[] = {
	COLUMN("from", "FROM", STYLE_DURATION, 0),   COLUMN("to", "BELOW", STYLE_DURATION, 0),
	COLUMN("calls", "CALLS", STYLE_COUNT, 0),    COLUMN("calls", "%CALLS", STYLE_PERCENT, 2),
	COLUMN("total", "%TOTAL", STYLE_PERCENT, 1), COLUMN("bar", "", STYLE_TEXT, 0),
};

struct bar {
	char text[(WIDEST_BAR + 1) * sizeof("█")];
};

/* Rounded up, so that a single call in the tail shows. */
static struct bar bar_of(double share, size_t terminal_width)
{
	static const char *const parts[EIGHTHS] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	double room = terminal_width ? (double)terminal_width - FIGURES_WIDTH : WIDEST_BAR;
	size_t eighths = ceil(fmin(fmax(share, 0), 1) * EIGHTHS *
			      fmin(fmax(room, NARROWEST_BAR), WIDEST_BAR));
	struct bar bar;
	char *end = bar.text;

	for (size_t i = 0; i < eighths / EIGHTHS; i++)
		end = stpcpy(end, "█");
	stpcpy(end, parts[eighths % EIGHTHS]);
	return bar;
}

static bool is_in_title(const struct row_column *column)
{
	static const char *const keys[] = { "calls", "mean", "p50", "p99", "max" };

	return column->is_label || names_find(keys, COUNT_OF(keys), column->column.key) >= 0;
}

static void print_title(const struct row_view *view, const struct row *row,
			struct document *document)
{
	AUTO_FREE char *title = memory_copy_string(row->function->name);

	for (size_t i = 1; i < view->columns.count; i++) {
		const struct row_column *column = &view->columns.items[i];
		struct words buffer;
		struct datum datum = row_column_read(column, view->profile, row, &buffer);

		if (is_in_title(column) && datum.kind != DATUM_NONE)
			words_append(&title, SUMMARY_SEPARATOR "%s %s", column->column.key,
				     datum.kind == DATUM_TEXT
					     ? datum.text
					     : number_styled(&datum, column->column.style,
							     document->unit)
						       .text);
	}
	document_paragraph(document);
	document_line(document, "%s%s", title,
		      row->figures.timed ? "" : SUMMARY_SEPARATOR "none timed");
}

static void draw(const struct figures *figures, const bucket_array *buckets,
		 struct document *document)
{
	double most_calls = 0;
	double sum = 0;

	ARRAY_EACH(bucket, buckets) {
		most_calls = fmax(most_calls, bucket->calls);
		sum += bucket->sum;
	}
	document_begin_table(document, TABLE("buckets", text_columns));
	ARRAY_EACH(bucket, buckets) {
		struct datum calls = datum_count(llround(bucket->calls));
		struct bar bar = bar_of(bucket->calls / most_calls, document->width);

		calls.mark = figures->is_estimate ? MARK_ESTIMATE : 0;
		document_row(document,
			     (struct datum[COUNT_OF(text_columns)]){
				     datum_number(bucket->from),
				     datum_number(bucket->to),
				     calls,
				     datum_number(100 * bucket->calls / figures->histogram.calls),
				     datum_number(100 * bucket->sum / sum),
				     datum_text(bar.text),
			     });
	}
	document_end_table(document);
}

void hist_view_draw(const struct row_view *view, size_t bucket_limit, struct document *document)
{
	AUTO_ARRAY bucket_array buckets = { 0 };

	ARRAY_EACH(row, &view->rows) {
		buckets_fill(&buckets, &(*row)->figures, bucket_limit);
		print_title(view, *row, document);
		draw(&(*row)->figures, &buckets, document);
	}
	if (view->rows_left_out)
		document_line(document, "%s not shown; choose with -e or --top",
			      words_count(view->rows_left_out, "more histogram").text);
}

static const struct column bucket_columns[] = {
	{ .key = "from" },  { .key = "to" },	    { .key = "calls" },
	{ .key = "total" }, { .key = "estimated" },
};

/* `data` has room for a whole line of the table, which begins with the row's labels. */
static void list_row(const struct row_view *view, const struct row *row,
		     const bucket_array *buckets, struct datum *data, struct document *document)
{
	AUTO_FREE struct words *buffers = memory_zeroed(view->columns.count, sizeof(*buffers));
	size_t labels = 0;

	ARRAY_EACH(column, &view->columns) {
		if (column->is_label) {
			data[labels] =
				row_column_read(column, view->profile, row, &buffers[labels]);
			labels++;
		}
	}
	ARRAY_EACH(bucket, buckets) {
		struct datum figures[COUNT_OF(bucket_columns)] = {
			datum_number(bucket->from),
			datum_number(bucket->to),
			datum_number(bucket->calls),
			datum_number(bucket->sum),
			datum_boolean(row->figures.is_estimate),
		};

		memcpy(&data[labels], figures, sizeof(figures));
		document_row(document, data);
	}
}

void hist_view_list(const struct row_view *view, size_t bucket_limit, struct document *document)
{
	AUTO_ARRAY ARRAY(struct column) columns = { 0 };
	AUTO_ARRAY bucket_array buckets = { 0 };

	ARRAY_EACH(column, &view->columns)
		if (column->is_label)
			ARRAY_ADD(&columns, column->column);
	for (size_t i = 0; i < COUNT_OF(bucket_columns); i++)
		ARRAY_ADD(&columns, bucket_columns[i]);

	AUTO_FREE struct datum *data = memory_zeroed(columns.count, sizeof(*data));

	document_begin_table(document,
			     (struct table){ "buckets", columns.items, columns.count, false });
	ARRAY_EACH(row, &view->rows) {
		buckets_fill(&buckets, &(*row)->figures, bucket_limit);
		list_row(view, *row, &buckets, data, document);
	}
	document_end_table(document);
}
