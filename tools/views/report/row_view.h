/* A profile's rows, with the columns, order and number that the user chose. */
#ifndef TSCPROF_TOOLS_VIEWS_REPORT_ROW_VIEW_H
#define TSCPROF_TOOLS_VIEWS_REPORT_ROW_VIEW_H

#include "table/document.h"
#include "views/report/row_columns.h"

/* All zeros gives the usual columns and every row, the largest total first. */
struct view_options {
	const char *columns; /* a list; with a + before its first name, it adds to the usual ones */
	const char *sort;    /* a column; a - before it reverses the order */
	size_t top;
};

struct row_view {
	const struct profile *profile;
	row_column_array columns;
	ARRAY(const struct row *) rows;
	size_t rows_left_out;
};

/* Fails if a column is unknown. Deinit the view even then. */
struct error *row_view_init(struct row_view *view, const struct profile *profile,
			    const struct view_options *options, bool is_for_people);
void row_view_deinit(struct row_view *view);

#define AUTO_ROW_VIEW CLEANUP(row_view_deinit)

/* As the table "functions". */
void row_view_print(const struct row_view *view, struct document *document);

/* One row as a line that heads a drawing of it. */
void row_view_print_title(const struct row_view *view, const struct row *row,
			  struct document *document);

#endif
