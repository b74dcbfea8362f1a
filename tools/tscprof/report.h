/* The report is printed by a tscreport process, whose failure cannot cost the program's status. */
#ifndef TSCPROF_TOOLS_TSCPROF_REPORT_H
#define TSCPROF_TOOLS_TSCPROF_REPORT_H

#include "tscprof/launch_options.h"

/* Refuses what tscreport would, before a long run rather than after it. */
struct error *report_check_flags(const struct launch_options *options);

/* Prints on standard error. */
struct error *report_print(const struct launch_options *options, char *const *traces, size_t count);

#endif
