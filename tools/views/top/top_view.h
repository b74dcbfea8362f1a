/* One interval of a live trace, as a whole document. */
#ifndef TSCPROF_TOOLS_VIEWS_TOP_TOP_VIEW_H
#define TSCPROF_TOOLS_VIEWS_TOP_TOP_VIEW_H

#include "views/report/row_view.h"
#include "views/top/watch.h"

/* JSON and CSV have a line for each function and interval, and CSV's headings come only once. */
struct error *top_view_print(const struct watch *watch, struct view_options options,
			     const struct format *format, bool is_first);

/* Fills the screen that stdout has taken, with `keys` as its help line. */
struct error *top_view_show(const struct watch *watch, struct view_options options,
			    const char *keys);

#endif
