/* Tells the system's own programs and libraries from those that the user built. */
#ifndef TSCPROF_SHARED_SELECT_SYSTEM_PATH_H
#define TSCPROF_SHARED_SELECT_SYSTEM_PATH_H

#include <stdbool.h>

/* Judges by the path alone. It calls nothing in libc. */
bool path_is_system(const char *path);

#endif
