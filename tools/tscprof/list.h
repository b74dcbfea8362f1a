/* `tscprof --list`: what a run would select, from the files alone. */
#ifndef TSCPROF_TOOLS_TSCPROF_LIST_H
#define TSCPROF_TOOLS_TSCPROF_LIST_H

#include "base/error.h"
#include "shared/settings/settings.h"

/* Prints a table on stdout, in the format of the request. */
struct error *list_selection(const char *program, const struct settings *settings);

#endif
