#include "annotate/pairing.h"
#include "shared/text/text.h"
#include <sys/param.h>

/* The best alignment by dynamic programming, in a band around the diagonal so that it is linear. */

#define BAND_REACH 512

enum step {
	STEP_LEFT,
	STEP_RIGHT,
	STEP_BOTH,
};

/* Row i, column j is about the first i items on the left and the first j on the right. */
struct grid {
	const size_t *counts;
	size_t width;
	uint8_t *steps;
};

/* Neighbouring rows always overlap, since the band is wider than the diagonal is steep. */
static size_t first_column(const struct grid *grid, size_t row)
{
	size_t diagonal = grid->counts[0] ? row * grid->counts[1] / grid->counts[0] : 0;

	return MIN(diagonal - MIN(diagonal, grid->width / 2), grid->counts[1] + 1 - grid->width);
}

static bool is_in_row(const struct grid *grid, size_t first, size_t column)
{
	return column - first < grid->width;
}

static void fill_row(const struct grid *grid, size_t row, pair_score *score, const void *context,
		     const int64_t *above, int64_t *totals)
{
	size_t first = first_column(grid, row);
	size_t first_above = row ? first_column(grid, row - 1) : 0;

	for (size_t at = 0; at < grid->width; at++) {
		size_t column = first + at;
		int64_t best = at ? totals[at - 1] : row ? -1 : 0;
		enum step step = STEP_RIGHT;

		if (row && is_in_row(grid, first_above, column) &&
		    above[column - first_above] > best) {
			best = above[column - first_above];
			step = STEP_LEFT;
		}

		unsigned match = row && column && is_in_row(grid, first_above, column - 1)
					 ? score(context, row - 1, column - 1)
					 : 0;

		if (match && above[column - 1 - first_above] + match > best) {
			best = above[column - 1 - first_above] + match;
			step = STEP_BOTH;
		}
		totals[at] = best;
		grid->steps[row * grid->width + at] = step;
	}
}

static void trace_back(const struct grid *grid, pair_array *pairs)
{
	AUTO_ARRAY pair_array reversed = { 0 };

	for (size_t row = grid->counts[0], column = grid->counts[1]; row || column;) {
		enum step step = grid->steps[row * grid->width + column - first_column(grid, row)];

		ARRAY_ADD(&reversed, (struct pair){ { step == STEP_RIGHT ? UNPAIRED : --row,
						      step == STEP_LEFT ? UNPAIRED : --column } });
	}
	while (reversed.count)
		ARRAY_ADD(pairs, reversed.items[--reversed.count]);
}

void pair_sequences(const size_t counts[SIDES], pair_score *score, const void *context,
		    pair_array *pairs)
{
	size_t slope = counts[1] / MAX(counts[0], 1);
	size_t width = MIN(counts[1] + 1, 2 * (BAND_REACH + slope));
	AUTO_FREE uint8_t *steps = memory_zeroed(counts[0] + 1, width);
	AUTO_FREE int64_t *totals = memory_zeroed(2 * width, sizeof(*totals));
	struct grid grid = { counts, width, steps };

	for (size_t row = 0; row <= counts[0]; row++)
		fill_row(&grid, row, score, context, totals + (row + 1) % 2 * width,
			 totals + row % 2 * width);
	trace_back(&grid, pairs);
}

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
