/* Gives the preload, which links no library, the use of libpfm4's event names. */
#ifndef TSCPROF_TOOLS_TSCPROF_EVENT_NAMES_H
#define TSCPROF_TOOLS_TSCPROF_EVENT_NAMES_H

#include "base/error.h"

/* Copies a list of counters, with each name that only libpfm4 knows spelled out in numbers. */
struct error *event_names_resolve(const char *list, char **resolved);

#endif
