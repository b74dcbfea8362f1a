/* The page's main table, which has the report's columns, and each function's histogram. */
#include "export/html_page.h"
#include "output/row_view.h"

#define MAX_BARS 48
#define LEAST_BAR_RATIO 1.02

/* Bars grow by one ratio, but are never narrower than the clock's step, which would leave gaps. */
static void put_histogram(struct html_page *page, const struct row *row)
{
	const struct histogram *histogram = &row->figures.histogram;
	double step = fmax(row->figures.clock_step, 1);
	double edge = floor(row->statistics.min);
	double ratio = fmax(pow((row->statistics.max + step) / (edge + step), 1.0 / MAX_BARS),
			    LEAST_BAR_RATIO);

	json_open(&page->json, "bars", '[');
	html_put(page, NULL, datum_number(edge));
	for (uint32_t bin = 0, bars = 1; bin < histogram->count; bars++) {
		double calls = 0;

		edge = fmax((edge + step) * ratio - step, edge + step);
		for (; bin < histogram->count; bin++) {
			const struct bin *next = &histogram->bins[bin];

			if (next->sum / next->calls >= edge && bars <= MAX_BARS)
				break;
			calls += next->calls;
		}
		html_put(page, NULL, datum_count(llround(calls)));
		html_put(page, NULL, datum_count(llround(edge)));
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
