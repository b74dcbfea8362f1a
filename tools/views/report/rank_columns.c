/* How each function's total varies across the ranks of a parallel job. */
#include "views/report/row_columns.h"
#include <fnmatch.h>

/* The calls that no rank leaves before all have entered, under their C and Fortran names. */
#define FULL_COLLECTIVES "?(p)mpi_@(barrier|allreduce|allgather|alltoall|reduce_scatter)!(*init*)"
/* A rank that waited nearly as long as the others held nobody up. */
#define STRAGGLER_SHARE_OF_MEAN 0.9

static double mean_of(const struct row_cell *cell)
{
	return cell->row->spread.sum / (double)cell->profile->runs.count;
}

static struct datum if_timed(const struct row_cell *cell, struct datum datum)
{
	return isnan(cell->row->statistics.total) ? DATUM_NULL : datum;
}

static struct datum least(const struct row_cell *cell)
{
	return if_timed(cell, datum_number(cell->row->spread.min));
}

static struct datum mean(const struct row_cell *cell)
{
	return if_timed(cell, datum_number(mean_of(cell)));
}

static struct datum most(const struct row_cell *cell)
{
	return if_timed(cell, datum_number(cell->row->spread.max));
}

static struct datum imbalance(const struct row_cell *cell)
{
	double mean = mean_of(cell);

	return mean > 0 ? datum_number(fmax(100 * (cell->row->spread.max / mean - 1), 0))
			: DATUM_NULL;
}

static struct datum least_rank(const struct row_cell *cell)
{
	return if_timed(cell,
			datum_integer(cell->profile->runs.items[cell->row->spread.min_run].rank));
}

static struct datum most_rank(const struct row_cell *cell)
{
	return if_timed(cell,
			datum_integer(cell->profile->runs.items[cell->row->spread.max_run].rank));
}

/*
 * The rank with the least time arrived last. None is named unless all ranks made the call, because
 * one that did not is outside the communicator.
 */
static struct datum straggler(const struct row_cell *cell)
{
	const struct spread *spread = &cell->row->spread;
	bool all_took_part = !spread->first_run && spread->end_run == cell->profile->runs.count;

	if (!all_took_part || spread->min >= STRAGGLER_SHARE_OF_MEAN * mean_of(cell) ||
	    fnmatch(FULL_COLLECTIVES, cell->row->function->name, FNM_EXTMATCH | FNM_CASEFOLD))
		return DATUM_NULL;
	return least_rank(cell);
}

static const struct row_column rank_columns[] = {
	{ COLUMN("rank_min", "RANK-MIN", STYLE_DURATION, 0), .read = least },
	{ COLUMN("min_rank", "AT", STYLE_PLAIN, 0), .read = least_rank },
	{ COLUMN("rank_mean", "RANK-MEAN", STYLE_DURATION, 1), .read = mean },
	{ COLUMN("rank_max", "RANK-MAX", STYLE_DURATION, 0), .read = most },
	{ COLUMN("max_rank", "AT", STYLE_PLAIN, 0), .read = most_rank },
	{ COLUMN("imbalance", "%IMBALANCE", STYLE_PERCENT, 0), .read = imbalance },
	{ COLUMN("straggler", "STRAGGLER", STYLE_PLAIN, 0), straggler, .hides_if_empty = true },
};

void row_columns_add_ranks(const struct profile *profile, row_column_array *columns)
{
	if ((profile->has_ranks || !profile->runs.count) && !profile->options.by.count)
		row_columns_append(columns, rank_columns, COUNT_OF(rank_columns));
}
