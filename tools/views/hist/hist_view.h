/* A histogram for each row of a view: drawn in text, and otherwise as the table "buckets". */
#ifndef TSCPROF_TOOLS_VIEWS_HIST_HIST_VIEW_H
#define TSCPROF_TOOLS_VIEWS_HIST_HIST_VIEW_H

#include "views/report/row_view.h"

void hist_view_draw(const struct row_view *view, size_t bucket_limit, struct document *document);
void hist_view_list(const struct row_view *view, size_t bucket_limit, struct document *document);

#endif
