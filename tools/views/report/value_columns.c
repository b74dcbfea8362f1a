/* The recorded arguments or results of a row's calls. */
#include "views/report/row_columns.h"

static struct datum least(const struct row_cell *cell)
{
	const struct value_figures *values = &cell->row->figures.values;

	return values->calls > 0 ? datum_integer(values->min) : DATUM_NULL;
}

static struct datum most(const struct row_cell *cell)
{
	const struct value_figures *values = &cell->row->figures.values;

	return values->calls > 0 ? datum_integer(values->max) : DATUM_NULL;
}

static struct datum sum(const struct row_cell *cell)
{
	const struct value_figures *values = &cell->row->figures.values;

	return values->calls > 0 ? datum_number(values->amount) : DATUM_NULL;
}

static double mean_of(const struct row_cell *cell)
{
	return cell->row->figures.values.sum / cell->row->figures.values.calls;
}

static struct datum mean(const struct row_cell *cell)
{
	return datum_number(mean_of(cell));
}

static struct datum per_unit(const struct row_cell *cell)
{
	return mean_of(cell) > 0 ? datum_number(cell->row->statistics.mean / mean_of(cell))
				 : DATUM_NULL;
}

static const struct row_column value_columns[] = {
	{ COLUMN("per_unit", "PER-UNIT", STYLE_RATIO, 0), .read = per_unit,
	  .hides_if_empty = true },
	{ COLUMN("value_min", "VALUE-MIN", STYLE_COUNT, 0), least, .is_extra = true },
	{ COLUMN("value_mean", "VALUE-MEAN", STYLE_RATIO, 0), mean, .is_extra = true },
	{ COLUMN("value_max", "VALUE-MAX", STYLE_COUNT, 0), most, .is_extra = true },
};

static const struct row_column sum_column = { COLUMN("value_sum", "VALUE-SUM", STYLE_AMOUNT, 0),
					      .read = sum, .hides_if_empty = true };

void row_columns_add_values(const struct profile *profile, row_column_array *columns)
{
	bool is_wanted = split_keys_have(&profile->options.by, &split_by_value);
	bool has_values = is_wanted || !profile->runs.count;

	for (size_t i = 0; i < row_table_count(&profile->rows) && !has_values; i++)
		has_values = row_table_at(&profile->rows, i)->figures.values.calls > 0;
	if (has_values)
		ARRAY_ADD(columns, sum_column)->is_extra =
			!split_keys_have(&profile->options.by, &split_by_stack);
	for (size_t i = 0; i < COUNT_OF(value_columns) && has_values; i++)
		ARRAY_ADD(columns, value_columns[i])->is_extra |= !is_wanted;
}
