/* Readers for the values of options that are not whole numbers. */
#ifndef TSCPROF_TOOLS_TSCREPORT_OPTION_VALUES_H
#define TSCPROF_TOOLS_TSCREPORT_OPTION_VALUES_H

#include "base/error.h"

/* "5%" and "5" both give 0.05. */
struct error *option_read_share(const char *option, const char *value, double *share);

/* Seconds, or a number that ends in s, ms, us, µs or ns. */
struct error *option_read_time(const char *option, const char *value, double *ns);

#endif
