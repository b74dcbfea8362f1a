#include "profile/row.h"
#include <math.h>

void row_table_deinit(struct row_table *table)
{
	ROW_EACH(row, table) {
		figures_deinit(&row->figures);
		ARRAY_FREE(&row->slowest);
		ARRAY_FREE(&row->timeline);
	}
	intern_deinit(&table->rows);
}

struct row *row_table_get(struct row_table *table, const struct definition *definition,
			  const struct parts *parts)
{
	struct row identity = { .function = definition->function, .parts = *parts };
	struct row *row = INTERN(&table->rows, &identity, definition, NULL);

	if (!row->definition)
		row->definition = definition;
	return row;
}

static int compare_slowest_first(const void *left_call, const void *right_call)
{
	const struct call *left = left_call;
	const struct call *right = right_call;

	return COMPARE(right->duration, left->duration) ?: COMPARE(left->start_ns, right->start_ns);
}

void row_keep_slowest(struct row *row)
{
	ARRAY_SORT(&row->slowest, compare_slowest_first);
	if (row->slowest.count > TRACE_SLOW_CALLS)
		row->slowest.count = TRACE_SLOW_CALLS;
}

void row_offer_slow_call(struct row *row, const struct call *call)
{
	if (row->slowest.count == 2 * TRACE_SLOW_CALLS)
		row_keep_slowest(row);
	ARRAY_ADD(&row->slowest, *call);
}

void row_table_end_run(struct row_table *table, uint32_t run)
{
	ROW_EACH(row, table) {
		double total = fmax(figures_total(&row->figures), 0);

		row->spread = (struct spread){ total, total, total, run, run, run, run + 1 };
	}
}

static void merge_spread(struct spread *into, const struct spread *later)
{
	if (!into->end_run) {
		*into = *later;
		return;
	}
	if (later->min < into->min) {
		into->min = later->min;
		into->min_run = later->min_run;
	}
	if (later->max > into->max) {
		into->max = later->max;
		into->max_run = later->max_run;
	}
	into->sum += later->sum;
	if (into->end_run == later->first_run)
		into->end_run = later->end_run;
}

static void merge_all_but_figures(struct row *into, const struct row *from)
{
	merge_spread(&into->spread, &from->spread);
	ARRAY_EACH(call, &from->slowest)
		row_offer_slow_call(into, call);
	ARRAY_EACH(part, &from->timeline)
		ARRAY_ADD(&into->timeline, *part);
}

void row_add(struct row *into, const struct row *from)
{
	figures_merge(&into->figures, &from->figures);
	merge_all_but_figures(into, from);
}

void row_merge(struct row *into, struct row *from)
{
	if (into->figures.calls) {
		row_add(into, from);
		return;
	}
	figures_deinit(&into->figures);
	into->figures = from->figures;
	from->figures = (struct figures){ 0 };
	merge_all_but_figures(into, from);
}

void row_table_merge(struct row_table *into, struct row_table *from)
{
	if (!row_table_count(into)) {
		row_table_deinit(into);
		*into = *from;
		*from = (struct row_table){ 0 };
		return;
	}
	ROW_EACH(row, from)
		row_merge(row_table_get(into, row->definition, &row->parts), row);
	row_table_deinit(from);
}

void row_table_finish(struct row_table *table, uint32_t run_count)
{
	ROW_EACH(row, table) {
		struct spread *spread = &row->spread;

		row->statistics = figures_finish(&row->figures);
		row_keep_slowest(row);
		if (spread->first_run > 0 || spread->end_run < run_count) {
			spread->min = 0;
			spread->min_run = spread->first_run > 0 ? 0 : spread->end_run;
		}
	}
}
