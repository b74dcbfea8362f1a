#include "views/report/row_columns.h"

#define STATISTIC(member) .argument = offsetof(struct statistics, member)

static struct datum name(const struct row_cell *cell)
{
	return datum_text(cell->row->function->name);
}

bool row_cell_is_lower_bound(const struct row_cell *cell)
{
	int key = split_keys_find(&cell->profile->options.by, &split_by_value);
	const struct value *values = key < 0 ? NULL : cell->row->parts.of[key].subject;

	return cell->row->function->has_other_values && values && values->kind != VALUE_OTHERS &&
	       !cell->row->parts.of[key].kind;
}

static struct datum calls(const struct row_cell *cell)
{
	struct datum datum = datum_count(cell->row->figures.calls);

	/* A thread's count is exact. How its skipped calls divide among sites and values is not. */
	if (split_keys_divide_threads(&cell->profile->options.by) && cell->row->figures.is_estimate)
		datum.mark = MARK_ESTIMATE;
	else if (row_cell_is_lower_bound(cell))
		datum.mark = MARK_LOWER_BOUND;
	return datum;
}

static struct datum timed(const struct row_cell *cell)
{
	return datum_count(cell->row->figures.timed);
}

static struct datum estimate(const struct row_cell *cell, double number)
{
	struct datum datum = datum_number(number);

	datum.mark = cell->row->figures.is_estimate ? MARK_ESTIMATE : 0;
	return datum;
}

static struct datum statistic(const struct row_cell *cell)
{
	const char *statistics = (const char *)&cell->row->statistics;

	return estimate(cell, *(const double *)(statistics + cell->argument));
}

/* For the figures of cost in place. */
static struct datum bounded(const struct row_cell *cell, double number)
{
	struct datum datum = estimate(cell, number);

	if (figures_are_bounds(&cell->row->figures))
		datum.mark = MARK_BOUND;
	else if (!datum.mark && row_cell_is_lower_bound(cell))
		datum.mark = MARK_LOWER_BOUND;
	return datum;
}

static struct datum total(const struct row_cell *cell)
{
	return bounded(cell, cell->row->statistics.total);
}

static struct datum self(const struct row_cell *cell)
{
	struct datum datum = bounded(cell, cell->row->statistics.self);

	if (!datum.mark && cell->row->figures.children_are_estimates)
		datum.mark = MARK_ESTIMATE;
	return datum;
}

/*
 * One call's duration is only as fine as the clock's step, so a short one is marked. A mean is
 * finer.
 */
static struct datum single_call(const struct row_cell *cell)
{
	struct datum datum = statistic(cell);

	if (datum.kind != DATUM_NONE && figures_cannot_resolve(&cell->row->figures, datum.number))
		datum.mark = MARK_UNRESOLVED;
	return datum;
}

static struct datum share(const struct row_cell *cell)
{
	return bounded(cell, 100 * cell->row->statistics.total / cell->profile->active_time);
}

static struct datum excess(const struct row_cell *cell)
{
	const struct statistics *statistics = &cell->row->statistics;
	struct datum datum = estimate(cell, 100 * (statistics->mean / statistics->min - 1));

	if (datum.kind != DATUM_NONE && datum.number < 0)
		datum.number = 0;
	if (figures_cannot_resolve(&cell->row->figures, statistics->min))
		datum.mark = MARK_UNRESOLVED;
	return datum;
}

static struct datum is_estimate(const struct row_cell *cell)
{
	return datum_boolean(cell->row->figures.is_estimate ||
			     cell->row->figures.children_are_estimates);
}

static struct datum is_bound(const struct row_cell *cell)
{
	return datum_boolean(figures_are_bounds(&cell->row->figures));
}

static struct datum defining_object(const struct row_cell *cell)
{
	const struct object *object = cell->row->definition->object;

	return datum_text(object ? object->name : NULL);
}

static struct datum is_region(const struct row_cell *cell)
{
	return datum_boolean(cell->row->function->is_region);
}

static const struct row_column name_column = {
	{ .key = "name", .heading = "FUNCTION", .style = STYLE_TEXT }, name, .is_label = true
};

static const struct row_column statistics_columns[] = {
	{ COLUMN("calls", "CALLS", STYLE_COUNT, 0), .read = calls },
	{ COLUMN("timed", "TIMED", STYLE_COUNT, 0), timed, .is_extra = true },
	{ COLUMN("total", "TOTAL", STYLE_DURATION, 0), .read = total },
	{ COLUMN("self", "SELF", STYLE_DURATION, 4), .read = self },
	{ COLUMN("percent", "%TIME", STYLE_PERCENT, 3), .read = share },
	{ COLUMN("min", "MIN", STYLE_DURATION, 7), single_call, STATISTIC(min) },
	{ COLUMN("mean", "MEAN", STYLE_MEAN, 5), statistic, STATISTIC(mean) },
	{ COLUMN("trimmed_mean", "TRIMMED", STYLE_MEAN, 0), statistic, STATISTIC(trimmed_mean),
	  .is_extra = true },
	{ COLUMN("stddev", "STDDEV", STYLE_MEAN, 0), statistic, STATISTIC(stddev),
	  .is_extra = true },
	{ COLUMN("excess", "%EXCESS", STYLE_PERCENT, 0), excess, .is_extra = true },
	{ COLUMN("p50", "P50", STYLE_DURATION, 1), single_call, STATISTIC(p50) },
	{ COLUMN("p90", "P90", STYLE_DURATION, 0), single_call, STATISTIC(p90), .is_extra = true },
	{ COLUMN("p99", "P99", STYLE_DURATION, 2), single_call, STATISTIC(p99) },
	{ COLUMN("p999", "P999", STYLE_DURATION, 0), single_call, STATISTIC(p999),
	  .is_extra = true },
	{ COLUMN("max", "MAX", STYLE_DURATION, 6), single_call, STATISTIC(max) },
	{ COLUMN("estimated", "ESTIMATED", STYLE_PLAIN, 0), is_estimate, .is_extra = true },
	{ COLUMN("upper_bound", "BOUND", STYLE_PLAIN, 0), is_bound, .is_extra = true },
	{ COLUMN("region", "REGION", STYLE_PLAIN, 0), is_region, .is_extra = true },
	{ COLUMN("object", "OBJECT", STYLE_TEXT, 0), defining_object, .is_extra = true },
};

void row_columns_append(row_column_array *columns, const struct row_column *added, size_t count)
{
	for (size_t i = 0; i < count; i++)
		ARRAY_ADD(columns, added[i]);
}

static void add_statistics(const struct profile *profile, row_column_array *columns)
{
	(void)profile;
	row_columns_append(columns, statistics_columns, COUNT_OF(statistics_columns));
}

static void add_details(const struct profile *profile, row_column_array *columns)
{
	if (profile->options.omits_details)
		return;
	row_columns_add_values(profile, columns);
	row_columns_add_counters(profile, columns);
}

static void (*const families[])(const struct profile *profile, row_column_array *columns) = {
	row_columns_add_split,
	add_statistics,
	add_details,
	row_columns_add_ranks,
};

void row_columns_list(const struct profile *profile, row_column_array *columns)
{
	ARRAY_ADD(columns, name_column);
	for (size_t i = 0; i < COUNT_OF(families); i++)
		families[i](profile, columns);
}

const struct row_column *row_columns_find(const row_column_array *columns, const char *name)
{
	ARRAY_EACH(each, columns)
		if (!strcasecmp(each->column.key, name))
			return each;
	ARRAY_EACH(each, columns)
		if (!strcasecmp(each->column.heading, name))
			return each;
	return NULL;
}
