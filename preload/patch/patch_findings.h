/* Tells the trace which functions were patched, refused, or left out. Under LOCK_BINDING. */
#ifndef TSCPROF_PATCH_PATCH_FINDINGS_H
#define TSCPROF_PATCH_PATCH_FINDINGS_H

#include "patch/candidates.h"

/* `is_late`: the object's code may have run before it was patched. */
void patch_findings_write(const struct candidates *candidates, const struct symbols *symbols,
			  bool is_late);

#endif
