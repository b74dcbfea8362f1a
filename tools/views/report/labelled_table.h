/* A table for programs with several lines for each row of a view. Each begins with the row's
 * labels. */
#ifndef TSCPROF_TOOLS_VIEWS_REPORT_LABELLED_TABLE_H
#define TSCPROF_TOOLS_VIEWS_REPORT_LABELLED_TABLE_H

#include "views/report/row_view.h"

struct labelled_table {
	const struct row_view *view;
	struct document *document;
	ARRAY(struct column) columns;
	size_t label_count;
	struct datum *data;
	struct words *buffers;
};

/* `figures` has the table's key, and the columns that follow the labels. */
void labelled_table_begin(struct labelled_table *table, const struct row_view *view,
			  struct table figures, struct document *document);

/* The lines that follow are of this row. */
void labelled_table_choose(struct labelled_table *table, const struct row *row);
void labelled_table_add(struct labelled_table *table, const struct datum *figures);
void labelled_table_end(struct labelled_table *table);

#endif
