/* The library and the reader that came with this launcher, in a build tree or an installation. */
#ifndef TSCPROF_TOOLS_TSCPROF_COMPANIONS_H
#define TSCPROF_TOOLS_TSCPROF_COMPANIONS_H

#include "base/error.h"

#define COMPANION_LIBRARY "libtscprof.so"
#define COMPANION_READER "tscreport"

/* The path is absolute, and the caller's to free. */
struct error *companion_find(const char *name, char **path);

/* The value of LD_PRELOAD that adds this library to those the user asked for. Free it. */
struct error *companion_preload_list(const char *library, char **list);

#endif
