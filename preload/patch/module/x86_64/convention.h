/*
 * The probes keep every register, but not the flags, the red zone or the return address. These
 * find the code that relies on any of the three.
 */
#ifndef TSCPROF_PATCH_MODULE_X86_64_CONVENTION_H
#define TSCPROF_PATCH_MODULE_X86_64_CONVENTION_H

#include "patch/module/x86_64/survey.h"

/* Whether the code from here on tests flags before it has set them. */
bool code_needs_flags(uintptr_t start, uintptr_t end);

/* Why the function cannot be entered and left through the probes, or NULL. */
const char *convention_refusal(const struct survey *survey, const struct range *range);

#endif
