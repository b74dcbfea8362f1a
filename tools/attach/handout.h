/* The descriptors that a process is given. */
#ifndef TSCPROF_TOOLS_ATTACH_HANDOUT_H
#define TSCPROF_TOOLS_ATTACH_HANDOUT_H

#include "attach/image.h"

/*
 * Whoever has a descriptor can open its file again for writing, if its mode lets them, and root in
 * a container would then own our libraries. So a process that may see other files than we do gets
 * sealed copies of those. Each copy is made once, and stays open.
 */
struct error *handout_choose(const struct image *image, const int files[ATTACH_FILE_COUNT],
			     int given[ATTACH_FILE_COUNT]);

#endif
