#include "annotate/alignment.h"

static unsigned crossed(uint64_t start, uint64_t end)
{
	for (unsigned size = LINE_BYTES; size >= HALF_LINE_BYTES; size /= 2)
		if (start / size != (end - 1) / size)
			return size;
	return 0;
}

struct straddle straddle_of_branch(const struct listing *listing,
				   const struct instruction *instruction)
{
	const struct decoded *branch = &instruction->decoded;
	uint64_t end = branch->address + branch->bytes;
	struct straddle straddle = { 0 };

	if (branch->flow == FLOW_ON || branch->flow == FLOW_TRAP)
		return straddle;
	straddle.crosses = crossed(branch->address, end);
	straddle.ends_on = crossed(end - 1, end + 1);

	const struct block *block = &listing->blocks.items[instruction->block];

	if (!straddle.crosses && branch->flow == FLOW_BRANCH && block->end - block->first > 1 &&
	    instruction[-1].decoded.may_fuse) {
		straddle.crosses = crossed(instruction[-1].decoded.address, end);
		straddle.is_fused = straddle.crosses;
	}
	return straddle;
}

unsigned loop_needless_crossing(uint64_t start, uint64_t bytes)
{
	for (unsigned size = LINE_BYTES; size >= HALF_LINE_BYTES; size /= 2)
		if ((start % size + bytes - 1) / size > (bytes - 1) / size)
			return size;
	return 0;
}
