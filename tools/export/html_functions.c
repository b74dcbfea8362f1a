/* The page's main table, which has the report's columns, and each function's histogram. */
#include "export/html_page.h"
#include "views/hist/buckets.h"
#include "views/report/row_view.h"

#define MAX_BARS 60

static void put_histogram(struct html_page *page, const struct row *row)
{
	AUTO_ARRAY bucket_array buckets = { 0 };

	buckets_fill(&buckets, &row->figures, MAX_BARS);
	json_open(&page->json, "bars", '[');
	ARRAY_EACH(bucket, &buckets) {
		if (bucket == buckets.items)
			html_put(page, NULL, datum_number(bucket->from));
		html_put(page, NULL, datum_number(round(bucket->calls)));
		html_put(page, NULL, datum_number(bucket->to));
	}
	json_close(&page->json, ']');
}

static void put_function(struct html_page *page, const struct row_view *view, const struct row *row)
{
	struct words buffer;

	json_break(&page->json);
	json_open(&page->json, NULL, '{');
	json_open(&page->json, "cells", '[');
	ARRAY_EACH(column, &view->columns)
		html_put(page, NULL, row_column_read(column, page->profile, row, &buffer));
	json_close(&page->json, ']');
	if (row->figures.timed > 1 && row->figures.histogram.count)
		put_histogram(page, row);
	json_close(&page->json, '}');
}

struct error *html_put_functions(struct html_page *page)
{
	AUTO_ROW_VIEW struct row_view view = { 0 };
	struct error *error =
		row_view_init(&view, page->profile, &(struct view_options){ 0 }, false);

	if (error)
		return error;
	json_open(&page->json, "columns", '[');
	ARRAY_EACH(column, &view.columns)
		html_put_column(page, &column->column, column->is_extra);
	json_close(&page->json, ']');
	json_open(&page->json, "functions", '[');
	ARRAY_EACH(row, &view.rows)
		put_function(page, &view, *row);
	json_close(&page->json, ']');
	return NULL;
}
