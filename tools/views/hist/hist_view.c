#include "views/hist/hist_view.h"
#include "table/bar.h"
#include "views/hist/buckets.h"
#include "views/report/labelled_table.h"

#define NARROWEST_BAR 8
/* What the other columns take at most, with their gaps. */
#define FIGURES_WIDTH 48

static const struct column text_columns[] = {
	COLUMN("from", "FROM", STYLE_DURATION, 0),   COLUMN("to", "BELOW", STYLE_DURATION, 0),
	COLUMN("calls", "CALLS", STYLE_COUNT, 0),    COLUMN("calls", "%CALLS", STYLE_PERCENT, 2),
	COLUMN("total", "%TOTAL", STYLE_PERCENT, 1), COLUMN("bar", "", STYLE_TEXT, 0),
};

static double bar_width(const struct document *document)
{
	return document->width ? fmax((double)document->width - FIGURES_WIDTH, NARROWEST_BAR)
			       : WIDEST_BAR;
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
		struct bar bar = bar_of(bucket->calls / most_calls, bar_width(document));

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
		row_view_print_title(view, *row, document);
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

void hist_view_list(const struct row_view *view, size_t bucket_limit, struct document *document)
{
	AUTO_ARRAY bucket_array buckets = { 0 };
	struct labelled_table table;

	labelled_table_begin(&table, view, TABLE("buckets", bucket_columns), document);
	ARRAY_EACH(row, &view->rows) {
		buckets_fill(&buckets, &(*row)->figures, bucket_limit);
		labelled_table_choose(&table, *row);
		ARRAY_EACH(bucket, &buckets)
			labelled_table_add(&table,
					   (struct datum[COUNT_OF(bucket_columns)]){
						   datum_number(bucket->from),
						   datum_number(bucket->to),
						   datum_number(bucket->calls),
						   datum_number(bucket->sum),
						   datum_boolean((*row)->figures.is_estimate),
					   });
	}
	labelled_table_end(&table);
}
