/* The two columns of --help, on standard output. */
#ifndef TSCPROF_TOOLS_OPTIONS_HELP_H
#define TSCPROF_TOOLS_OPTIONS_HELP_H

#include "options/option.h"

/* Wraps the description, which begins on a line of its own if the term is long. */
void help_print_entry(const char *term, const char *description);

/* An empty default is not shown. */
void help_print_option(const struct option_row *row, const char *default_value);

#endif
