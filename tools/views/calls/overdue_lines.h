/* Points out the calls that have been open far longer than usual, above a view of those that ended.
 */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_OVERDUE_LINES_H
#define TSCPROF_TOOLS_VIEWS_CALLS_OVERDUE_LINES_H

#include "profile/profile.h"
#include "table/document.h"

/* A few lines of text, or the table "overdue" as JSON. With CSV, they go to stderr. */
void overdue_print(struct profile *profile, struct document *document);

#endif
