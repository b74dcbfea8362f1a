/* The best alignment by dynamic programming, in a band around the diagonal so that it is linear. */
#include "annotate/pairing.h"
#include <sys/param.h>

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
