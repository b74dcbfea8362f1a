/* The report is tscreport's work, so that the launcher starts without the reader's libraries. */
#ifndef TSCPROF_TOOLS_TSCPROF_REPORT_H
#define TSCPROF_TOOLS_TSCPROF_REPORT_H

#include "tscprof/launch_options.h"

/* Has tscreport judge the report's flags, before a long run rather than after it. */
struct error *report_check_flags(const struct launch_options *options);

/* Prints on standard error. */
struct error *report_print(const struct launch_options *options, char *const *traces, size_t count);

#endif
