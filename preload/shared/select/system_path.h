/* Paths as text: which are the system's own programs and libraries, and their simplest form. */
#ifndef TSCPROF_SHARED_SELECT_SYSTEM_PATH_H
#define TSCPROF_SHARED_SELECT_SYSTEM_PATH_H

#include "shared/text/span.h"

/* These judge by the path alone. */
bool path_is_system(const char *path);
bool path_is_glibc(const char *path);

/*
 * Takes out `.`, `..` and doubled slashes, as in /src/build/../lib/./parser.c, without looking at
 * any file. A `..` that leads out of the path is dropped. The result is a string in `out`, which
 * needs one byte more than the path has, and may be where the path lies.
 */
struct span path_simplify(struct span path, char *out);

/* What /proc adds to the path of a file that has been removed or replaced. */
#define PATH_DELETED_SUFFIX " (deleted)"

#endif
