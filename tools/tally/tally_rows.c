/* Adds a thread's weighed groups, and their cells, to the rows that they belong to. */
#include "tally/tally_parts.h"
#include <math.h>

static struct row *row_for(struct tally *tally, const struct definition *definition,
			   struct origin origin)
{
	const struct split *split = tally->options->split;

	if (!definition->is_selected)
		return NULL;
	origin.registry = tally->translation.registry;
	return row_table_get(&tally->tables->rows, definition,
			     split ? split->part_of(&origin) : (struct part){ 0 });
}

/* Returns the number of calls. Other traces' threads count into the same function. */
static uint64_t count_calls(struct tally *tally, struct definition *definition, uint64_t timed,
			    const uint64_t untimed[UNTIMED_KINDS])
{
	uint64_t calls = timed;

	for (size_t kind = 0; kind < UNTIMED_KINDS; kind++) {
		calls += untimed[kind];
		if (untimed[kind])
			__atomic_add_fetch(&definition->function->untimed[kind], untimed[kind],
					   __ATOMIC_RELAXED);
	}
	__atomic_add_fetch(&definition->calls, calls, __ATOMIC_RELAXED);
	tally->translation.run->calls += calls;
	return calls;
}

static void add_sums(const struct tally *tally, const struct group *group, uint64_t calls,
		     struct figures *figures)
{
	const struct run *run = tally->translation.run;
	double sum = group->all_ticks * run->unit_per_tick;

	figures->calls += calls;
	figures->timed += group->timed;
	figures->returned += group->returned;
	figures->sum += sum;
	figures->outermost_sum += group->outermost_share * sum;
	figures->children_sum += group->children_ticks * run->unit_per_tick;
	figures->clock_step = fmax(figures->clock_step, run->step_ticks * run->unit_per_tick);
	figures->is_estimate |= group->weight != 1 || group->untimed[CELL_SKIPPED];
	figures->children_are_estimates |= tally->has_skipped_calls && group->own_path;
	if (group->counts)
		tally_add_counts(tally, group, figures);
}

static const struct trace_path *value_of(const struct tally *tally, const struct group *group)
{
	return group->path != group->call_path ? tally->results->paths.items[group->path - 1]
					       : NULL;
}

static void add_group(struct tally *tally, struct group *group)
{
	struct definition *definition = group->site->definition;
	uint64_t calls = count_calls(tally, definition, group->timed, group->untimed);

	if (!calls)
		return;
	group->row = row_for(tally, definition,
			     (struct origin){ .process = tally->thread->process,
					      .thread = tally->thread,
					      .site = group->site,
					      .enclosing = group->enclosing,
					      .value = value_of(tally, group) });
	if (group->row)
		add_sums(tally, group, calls, &group->row->figures);
	if (tally->options->wants_tree) {
		struct part part = { .subject = registry_path(
					     tally->translation.registry, group->enclosing,
					     definition->function, group->is_recursive) };

		add_sums(tally, group, calls,
			 &row_table_get(&tally->tables->paths, definition, part)->figures);
	}
}

/* Exact for up to two calls. More are taken to be spread evenly, as far as their mean allows. */
static double variance_within(const struct trace_cell *cell)
{
	double mean = (double)cell->sum / (double)cell->count;
	double width = (double)(cell->max - cell->min);
	double largest = fmax((mean - (double)cell->min) * ((double)cell->max - mean), 0);

	return cell->count <= 2 ? largest : fmin(largest, width * width / 12);
}

static void add_durations(const struct tally *tally, const struct group *group,
			  const struct trace_cell *cell)
{
	double scale = tally->translation.run->unit_per_tick;
	double probe_ticks =
		translation_probe_ticks(&tally->translation, group->record->record.flags);
	double weight = tally_is_one_off(group, cell) ? 1 : group->weight;
	struct bin bin = {
		.calls = weight * (double)cell->count,
		.sum = weight * tally_cell_ticks(tally, cell, group->record) * scale,
		.min = ((double)cell->min - probe_ticks) * scale,
		.max = ((double)cell->max - probe_ticks) * scale,
	};

	histogram_add(&group->row->figures.histogram, bin,
		      cell->min == cell->max ? 0 : variance_within(cell) * scale * scale);
	if (weight > 1 && !group->is_recursive) {
		double deviation = bin.sum / bin.calls - scale * group->all_ticks / group->returned;

		group->row->figures.total_variance +=
			bin.calls * (weight - 1) * deviation * deviation;
	}
}

static void add_cell(const struct tally *tally, const struct trace_cell *cell)
{
	const struct group *group = tally_group(tally, cell->key);
	unsigned kind = cell_key_kind(cell->key);

	if (!group || !group->row || !cell->count)
		return;

	struct figures *figures = &group->row->figures;

	if (tally_reports(tally, cell))
		add_durations(tally, group, cell);
	else if (kind == CELL_VALUES)
		value_figures_merge(
			&figures->values,
			&(struct value_figures){ group->weight * (double)cell->count,
						 group->weight * (double)(int64_t)cell->sum,
						 (int64_t)cell->min, (int64_t)cell->max });
}

static void add_slow_call(const struct tally *tally, const struct trace_slow *slow)
{
	const struct group *group = tally_group(tally, slow->key);

	if (!group || !group->row)
		return;

	struct fold_call folded = {
		.start_ticks = slow->start_ticks,
		.raw_ticks = slow->raw_ticks,
		.net_ticks = slow->net_ticks,
		.value = slow->value,
		.depth = group->enclosing ? group->enclosing->depth : 0,
		.kind = cell_key_kind(slow->key) == CELL_NET ? CELL_NET : CELL_LEAF,
		.has_value = value_of(tally, group),
	};
	struct call call = translation_call(&tally->translation, group->record, &folded);

	call.thread = tally->thread;
	call.site = group->site;
	call.enclosing = group->enclosing;
	row_offer_slow_call(group->row, &call);
}

void tally_add_to_rows(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups)
		add_group(tally, group);
	ARRAY_EACH(cell, &tally->results->cells)
		add_cell(tally, *cell);
	if (tally->options->wants_slowest)
		ARRAY_EACH(slow, &tally->results->slow_calls)
			add_slow_call(tally, *slow);
}

/* Forked children count into their parent's record, so only a catalog's own records are read. */
void tally_unlogged_calls(struct tally *tally, const struct catalog *catalog)
{
	ARRAY_EACH(record, &catalog->definitions.own) {
		uint64_t calls = ((const struct trace_definition *)*record)->unlogged_calls;

		if (!calls)
			continue;

		struct definition *definition =
			translation_definition(&tally->translation, catalog, (*record)->id);
		struct row *row = row_for(tally, definition,
					  (struct origin){ .process = translation_process(
								   &tally->translation, catalog) });

		count_calls(tally, definition, 0,
			    (uint64_t[UNTIMED_KINDS]){ [UNTIMED_UNLOGGED] = calls });
		if (row)
			row->figures.calls += calls;
	}
}
