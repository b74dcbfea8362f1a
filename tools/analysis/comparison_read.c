#include "analysis/comparison.h"
#include "base/progress.h"
#include <math.h>

/* A warning that every run has is given once. */
static void warn(struct comparison *comparison, char *message)
{
	intern_string(&comparison->warnings, message, SIZE_MAX);
	free(message);
}

static void check_setup(struct comparison *comparison, const struct run *run)
{
	AUTO_FREE char *text = memory_format("%s %d %d %s %s", run->cpu, run->clock_kind,
					     run->fence, run->counter_list, run->patterns->text);
	const char *setup = intern_string(&comparison->names, text, SIZE_MAX);

	if (!comparison->first_setup)
		comparison->first_setup = setup;
	if (setup != comparison->first_setup)
		warn(comparison,
		     memory_copy_string(
			     "the runs differ in their CPU, clock, fence, counters or patterns, which can move the figures too"));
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
	if (row->figures.histogram.count)
		ARRAY_ADD(&function->runs[side], metric_observe(comparison->metric, profile, row));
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
	check_setup(comparison, &profile->runs.items[0]);
	for (size_t i = 0; i < row_table_count(&profile->rows); i++)
		add_row(comparison, side, profile, row_table_at(&profile->rows, i));
	ARRAY_EACH(warning, &profile->warnings)
		warn(comparison,
		     memory_format("%s: %s", side == SIDE_BASE ? "base" : "new", *warning));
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
		warn(comparison,
		     memory_format("%s is left out, as a duplicate of another trace", *path));
	for (size_t i = 0; i < repeats.list.count && !error; i++) {
		error = read_repeat(comparison, side, &repeats.list.items[i]);
		progress_advance(&progress, 1);
	}
	return error;
}
