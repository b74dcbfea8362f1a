/* An inlined call leaves nothing to record, so only the debug information can tell of it. */
#ifndef TSCPROF_TOOLS_DIAGNOSIS_INLINING_H
#define TSCPROF_TOOLS_DIAGNOSIS_INLINING_H

#include "profile/registry.h"

/*
 * Adds a finding for each of the inlined functions that the patterns select, in the objects that
 * define them or were searched in vain. Reading them is slow, so globs are left out unless
 * `with_globs`. A finding's detail is the region that the function marks, if it does.
 */
void inlining_add_findings(struct registry *registry, bool with_globs);

#endif
