/* Has the library in another process serve one request, and loads it there first if need be. */
#ifndef TSCPROF_TOOLS_ATTACH_ERRAND_H
#define TSCPROF_TOOLS_ATTACH_ERRAND_H

#include "attach/image.h"

/* What a tscprof process brings to every errand. */
struct errand_kit {
	struct attach_owner owner;
	const char *library_path;
	int files[ATTACH_FILE_COUNT]; /* none is negative */
};

/* `turn` is the library's, as the caller last saw it, or 0. This reads the image again. */
struct error *errand_run(struct image *image, const struct errand_kit *kit,
			 enum attach_errand errand, uint64_t turn);

#endif
