/*
 * When runs that are still being added may be judged. Each look is a chance of a false verdict, and
 * the looks share one risk. So they are few, and fixed beforehand.
 */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_LOOKS_H
#define TSCPROF_TOOLS_VIEWS_DIFF_LOOKS_H

#include <stddef.h>

#define LOOK_COUNT 5

/* The runs that each side has at each look. */
static const size_t runs_at_look[LOOK_COUNT] = { 3, 5, 8, 13, 20 };

#endif
