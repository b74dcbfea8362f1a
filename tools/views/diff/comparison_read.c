#include "base/progress.h"
#include "load/load.h"
#include "profile/counts.h"
#include "views/diff/comparison.h"
#include <math.h>

static void add_warning(struct comparison *comparison, enum side side, const char *text)
{
	struct side_warning identity = { .text = intern_string(&comparison->names, text,
							       SIZE_MAX) };

	INTERN(&comparison->side_warnings, &identity, is_on, NULL)->is_on[side] = true;
}

static void check_setup(struct comparison *comparison, enum side side, const struct run *run)
{
	AUTO_FREE char *text = memory_format("%s %d %d %s %s", run->cpu, run->clock_kind,
					     run->fence, run->counter_list, run->patterns->text);
	const char *setup = intern_string(&comparison->names, text, SIZE_MAX);

	if (!comparison->first_setup)
		comparison->first_setup = setup;
	if (setup != comparison->first_setup)
		add_warning(
			comparison, side,
			"another CPU, clock, fence, counter list or pattern list than in the first run, which can move the figures too");
}

static void add_event(struct comparison *comparison, const char *name)
{
	ARRAY_EACH(known, &comparison->events)
		if (!strcmp(*known, name))
			return;
	if (comparison->events.count < REGISTRY_MAX_EVENTS)
		ARRAY_ADD(&comparison->events, intern_string(&comparison->names, name, SIZE_MAX));
}

static void add_row(struct comparison *comparison, enum side side, const struct profile *profile,
		    const struct row *row)
{
	struct compared_function identity = {
		.name = intern_string(&comparison->names, row->function->name, SIZE_MAX),
		.is_region = row->function->is_region,
	};
	struct compared_function *function = INTERN(&comparison->functions, &identity, runs, NULL);

	function->calls[side] += (double)row->figures.calls;
	function->total[side] += fmax(row->statistics.total, 0);
	for (size_t i = 0; i < comparison->metric_count && row->figures.histogram.count; i++) {
		struct observation seen = metric_observe(&comparison->metrics[i], profile, row);

		if (!isnan(seen.value))
			ARRAY_ADD(&function->runs[i][side], seen);
	}
	for (size_t i = 0; i < comparison->events.count; i++) {
		double count = counts_per_call(
			&row->figures,
			counts_find_event(&profile->registry, comparison->events.items[i]));

		function->counts[i][side].sum += isnan(count) ? 0 : count;
		function->counts[i][side].runs += !isnan(count);
	}
}

static struct error *read_repeat(struct comparison *comparison, enum side side,
				 const path_array *paths)
{
	AUTO_PROFILE struct profile *profile = NULL;
	struct error *error =
		profile_load(paths->items, paths->count, &comparison->options, &profile);

	if (error)
		return error;
	if (comparison->first_setup && profile->unit != comparison->unit)
		return error_create("%s is in %s and the traces before it are in %s; try --unit=ns",
				    paths->items[0], unit_names[profile->unit],
				    unit_names[comparison->unit]);
	comparison->unit = profile->unit;
	check_setup(comparison, side, &profile->runs.items[0]);
	for (size_t i = 0; i < profile->registry.event_count; i++)
		add_event(comparison, profile->registry.events[i]);
	for (size_t i = 0; i < row_table_count(&profile->rows); i++)
		add_row(comparison, side, profile, row_table_at(&profile->rows, i));
	ARRAY_EACH(warning, &profile->warnings)
		add_warning(comparison, side, *warning);
	return NULL;
}

struct error *comparison_read_side(struct comparison *comparison, enum side side)
{
	CLEANUP(repeats_deinit) struct repeats repeats = { 0 };
	struct error *error = repeats_find(&comparison->paths[side], &repeats);
	AUTO_PROGRESS struct progress progress = progress_begin("reading runs", repeats.list.count);

	comparison->options.is_quiet = repeats.list.count > 1;
	comparison->run_counts[side] = repeats.list.count;
	ARRAY_EACH(path, &repeats.duplicates)
		ARRAY_ADD(&comparison->warnings,
			  memory_format("%s is left out, as a duplicate of another trace", *path));
	for (size_t i = 0; i < repeats.list.count && !error; i++) {
		error = read_repeat(comparison, side, &repeats.list.items[i]);
		progress_advance(&progress, 1);
	}
	return error;
}
