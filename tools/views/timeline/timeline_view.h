/* How each row's calls and durations went over time. */
#ifndef TSCPROF_TOOLS_VIEWS_TIMELINE_TIMELINE_VIEW_H
#define TSCPROF_TOOLS_VIEWS_TIMELINE_TIMELINE_VIEW_H

#include "views/report/row_view.h"

/* For people: a drawing of at most `line_limit` lines for each row. */
void timeline_view_draw(const struct row_view *view, size_t line_limit, struct document *document);

/* For a chart of one row: its largest step in words, and the table "stretches". */
void timeline_view_plot(const struct profile *profile, const struct row *row, size_t stretch_limit,
			struct document *document);

/* For programs: every interval of every row, in one table. */
void timeline_view_list(const struct row_view *view, struct document *document);

#endif
