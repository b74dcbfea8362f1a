/* What ran, how it ended, and how far to trust the clock. */
#ifndef TSCPROF_TOOLS_VIEWS_REPORT_SUMMARY_H
#define TSCPROF_TOOLS_VIEWS_REPORT_SUMMARY_H

#include "profile/profile.h"
#include "table/document.h"

#define SUMMARY_SEPARATOR " · "

/* The two lines at the top of a report, unescaped. The caller frees them. */
char *summary_run_line(const struct profile *profile);
char *summary_clock_line(const struct profile *profile);

/* The start of the first line, which is the only part of either that comes from the program. */
char *summary_command(const struct profile *profile);
/* The item of the second that says by how much the run was slowed: empty, and NAN, if unknown. */
struct words summary_slowdown(const struct profile *profile);
double summary_slowdown_percent(const struct profile *profile);

/* Those lines as text, or the table "runs" as JSON. CSV gets nothing. */
void summary_print(const struct profile *profile, struct document *document);

/* The fields from_ns, to_ns, from_time and to_time. */
void summary_put_window(const char *prefix, struct dated_span dated, struct document *document);

/* The table "runs": all that is known of each trace. */
void summary_print_runs(const struct profile *profile, struct document *document);

#endif
