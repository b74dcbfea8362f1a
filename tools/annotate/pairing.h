/* Matches the blocks and instructions of two builds of a function, whatever their addresses. */
#ifndef TSCPROF_TOOLS_ANNOTATE_PAIRING_H
#define TSCPROF_TOOLS_ANNOTATE_PAIRING_H

#include "annotate/listing.h"

#define SIDES 2
#define UNPAIRED SIZE_MAX

/* An index on each side. At most one is UNPAIRED. */
struct pair {
	size_t index[SIDES];
};

typedef ARRAY(struct pair) pair_array;

/* How well two items match. Those that score 0 are never paired. */
typedef unsigned pair_score(const void *context, size_t left, size_t right);

/* Appends every item of both sides once, in order, with the highest score in all. */
void pair_sequences(const size_t counts[SIDES], pair_score *score, const void *context,
		    pair_array *pairs);

void pair_blocks(const struct listing listings[SIDES], pair_array *pairs);

/* Of one pair of blocks. The indices are those of the listings. An unpaired side is not read. */
void pair_instructions(const struct listing listings[SIDES], struct pair blocks, pair_array *pairs);

#endif
