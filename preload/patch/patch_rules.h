/* Calls to a patched function that are no new calls, or that must keep their return address. */
#ifndef TSCPROF_PATCH_PATCH_RULES_H
#define TSCPROF_PATCH_PATCH_RULES_H

#include "record/site.h"

extern const struct patch_rules patch_rules;

#endif
