/* Calls to a patched function that are no new calls, or that must keep their return address. */
#ifndef TSCPROF_PATCH_PATCH_RULES_H
#define TSCPROF_PATCH_PATCH_RULES_H

#include "record/site.h"

extern const struct patch_rules patch_rules;

struct patches;

/* Call it once an object is patched, if calls may be skipped. It takes too long for a first call.
 */
void patch_rules_list_split(struct patches *patches);

#endif
