/* What the first attach takes of a process's limits stays taken, and the program may need it. */
#ifndef TSCPROF_TOOLS_ATTACH_HEADROOM_H
#define TSCPROF_TOOLS_ATTACH_HEADROOM_H

#include "attach/image.h"

/* Fails if that would be more than half of what the process has left. */
struct error *headroom_check(const struct image *image);

#endif
