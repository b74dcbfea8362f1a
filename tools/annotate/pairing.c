#include "annotate/pairing.h"
#include "shared/text/text.h"

#define SCORE_ALIKE 10 /* for blocks with all operations in common, in any order */
#define SCORE_SAME 20
#define SCORE_BOTH_LOOPS 10
#define OPERATION_BITS 64

/* What a block does, apart from registers, addresses and padding. */
struct shape {
	uint64_t hash;
	uint64_t operations; /* a bit for each, folded */
	bool is_loop;
};

static struct shape *list_shapes(const struct listing *listing)
{
	struct shape *shapes = memory_zeroed(listing->blocks.count, sizeof(*shapes));

	ARRAY_EACH(instruction, &listing->instructions) {
		struct shape *shape = &shapes[instruction->block];
		uint32_t operation = instruction->decoded.operation;

		shape->is_loop = listing->blocks.items[instruction->block].loop_bytes;
		if (instruction->decoded.is_padding)
			continue;
		shape->hash =
			text_hash(shape->hash ?: TEXT_HASH_SEED, &operation, sizeof(operation));
		shape->operations |= 1ULL << operation % OPERATION_BITS;
	}
	return shapes;
}

static unsigned score_blocks(const void *context, size_t left_index, size_t right_index)
{
	struct shape *const *shapes = context;
	const struct shape *left = &shapes[0][left_index];
	const struct shape *right = &shapes[1][right_index];
	unsigned loops = left->is_loop && right->is_loop ? SCORE_BOTH_LOOPS : 0;

	if (left->hash == right->hash)
		return loops + SCORE_SAME;

	unsigned common = __builtin_popcountll(left->operations & right->operations);
	unsigned all = __builtin_popcountll(left->operations | right->operations);

	return loops + (all && 3 * common >= all ? SCORE_ALIKE * common / all : 0);
}

void pair_blocks(const struct listing listings[SIDES], pair_array *pairs)
{
	AUTO_FREE struct shape *left = list_shapes(&listings[0]);
	AUTO_FREE struct shape *right = list_shapes(&listings[1]);

	pair_sequences((size_t[]){ listings[0].blocks.count, listings[1].blocks.count },
		       score_blocks, (struct shape *[]){ left, right }, pairs);
}

static unsigned score_instructions(const void *context, size_t left_index, size_t right_index)
{
	const struct instruction *const *firsts = context;
	const struct decoded *left = &firsts[0][left_index].decoded;
	const struct decoded *right = &firsts[1][right_index].decoded;

	/* Unlike instructions still share a row, where that costs no better match. */
	return left->operation == right->operation ? SCORE_SAME
						   : !left->is_padding && !right->is_padding;
}

void pair_instructions(const struct listing listings[SIDES], struct pair blocks, pair_array *pairs)
{
	const struct instruction *firsts[SIDES] = { 0 };
	size_t counts[SIDES] = { 0 };
	size_t first_pair = pairs->count;

	for (int side = 0; side < SIDES; side++) {
		if (blocks.index[side] == UNPAIRED)
			continue;

		const struct block *block = &listings[side].blocks.items[blocks.index[side]];

		firsts[side] = listings[side].instructions.items + block->first;
		counts[side] = block->end - block->first;
	}
	pair_sequences(counts, score_instructions, firsts, pairs);
	for (size_t i = first_pair; i < pairs->count; i++)
		for (int side = 0; side < SIDES; side++)
			if (pairs->items[i].index[side] != UNPAIRED)
				pairs->items[i].index[side] +=
					firsts[side] - listings[side].instructions.items;
}
