/* A comparison: how it was made, the table "functions", and a count of the verdicts. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_DIFF_VIEW_H
#define TSCPROF_TOOLS_VIEWS_DIFF_DIFF_VIEW_H

#include "table/document.h"
#include "views/diff/comparison.h"

/* `top` is the most rows to show, or 0. */
void diff_view_print(const struct comparison *comparison, size_t top, struct document *document);

/* Its three parts, for a page that sets them apart. */
void diff_view_print_heading(const struct comparison *comparison, struct document *document);
void diff_view_print_tables(const struct comparison *comparison, size_t top,
			    struct document *document);
void diff_view_print_counts(const struct comparison *comparison, struct document *document);

enum style diff_view_style(const struct metric *metric);

#endif
