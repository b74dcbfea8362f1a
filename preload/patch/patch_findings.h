/* Tells the trace which functions were patched, refused, or left out. Under LOCK_BINDING. */
#ifndef TSCPROF_PATCH_PATCH_FINDINGS_H
#define TSCPROF_PATCH_PATCH_FINDINGS_H

#include "patch/candidates.h"

void patch_findings_write(const struct candidates *candidates, const struct symbols *symbols);

#endif
