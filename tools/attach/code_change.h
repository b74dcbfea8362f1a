/* Makes and undoes the patches that the library has listed, while every thread is stopped. */
#ifndef TSCPROF_TOOLS_ATTACH_CODE_CHANGE_H
#define TSCPROF_TOOLS_ATTACH_CODE_CHANGE_H

#include "attach/image.h"

enum code_change {
	CODE_PATCH,
	CODE_RESTORE,
};

/* Each step leaves code that works, and it may be repeated. With no patches, nothing is stopped. */
struct error *code_change(const struct image *image, enum code_change change);

#endif
