/* How code lies against the 32- and 64-byte lines in which a CPU fetches and caches it. */
#ifndef TSCPROF_TOOLS_ANNOTATE_ALIGNMENT_H
#define TSCPROF_TOOLS_ANNOTATE_ALIGNMENT_H

#include "annotate/listing.h"

#define LINE_BYTES 64
#define HALF_LINE_BYTES 32

/* Each is the larger of the two sizes for which it holds, or 0. */
struct straddle {
	unsigned crosses;
	unsigned ends_on;
	bool is_fused; /* It crosses only together with the instruction before it. */
};

/* All zeros for what is no branch, call or return. */
struct straddle straddle_of_branch(const struct listing *listing,
				   const struct instruction *instruction);

/* The boundary that a loop crosses although one of its length would fit between two, or 0. */
unsigned loop_needless_crossing(uint64_t start, uint64_t bytes);

#endif
