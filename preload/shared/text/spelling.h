/* Finds what a user meant to type. */
#ifndef TSCPROF_SHARED_TEXT_SPELLING_H
#define TSCPROF_SHARED_TEXT_SPELLING_H

#include "shared/text/span.h"
#include <stdint.h>

#define SPELLING_MAX_SLIPS 3
#define SPELLING_FAR UINT32_MAX

/*
 * The number of letters dropped, added, changed or swapped, or SPELLING_FAR if there are too many
 * for a word of that length. A word that is wrong only in its case has one slip.
 */
uint32_t spelling_distance(struct span typed, struct span meant);

#endif
