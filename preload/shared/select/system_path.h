/* Tells the system's own programs and libraries from those that the user built. */
#ifndef TSCPROF_SHARED_SELECT_SYSTEM_PATH_H
#define TSCPROF_SHARED_SELECT_SYSTEM_PATH_H

#include <stdbool.h>

/* These judge by the path alone. */
bool path_is_system(const char *path);
bool path_is_glibc(const char *path);

/* What /proc adds to the path of a file that has been removed or replaced. */
#define PATH_DELETED_SUFFIX " (deleted)"

#endif
