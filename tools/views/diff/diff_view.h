/* A comparison: how it was made, the table "functions", and a count of the verdicts. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_DIFF_VIEW_H
#define TSCPROF_TOOLS_VIEWS_DIFF_DIFF_VIEW_H

#include "views/diff/comparison.h"
#include "table/document.h"

/* `top` is the most rows to show, or 0. */
void diff_view_print(const struct comparison *comparison, size_t top, struct document *document);

/* For diff_view_print(): the table's first rows, for people and for programs. */
void diff_view_draw(const struct comparison *comparison, size_t rows, struct document *document);
void diff_view_list(const struct comparison *comparison, size_t rows, struct document *document);

#endif
