#include "views/diff/comparison.h"
#include "base/progress.h"
#include "load/load.h"
#include "profile/counts.h"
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
	name_array *events = &comparison->events;

	if (events->count < REGISTRY_MAX_EVENTS &&
	    names_find(events->items, events->count, name) < 0)
		ARRAY_ADD(events, intern_string(&comparison->names, name, SIZE_MAX));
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
				 const name_array *paths)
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
	if (comparison->spans[side].span.to_ns == 0)
		comparison->spans[side] = profile_dated_window(profile);
	check_setup(comparison, side, &profile->runs.items[0]);
	for (size_t i = 0; i < profile->registry.event_count; i++)
		add_event(comparison, profile->registry.events[i]);
	ROW_EACH(row, &profile->rows)
		add_row(comparison, side, profile, row);
	ARRAY_EACH(warning, &profile->warnings)
		add_warning(comparison, side, *warning);
	return NULL;
}

static struct error *read_side(struct comparison *comparison, enum side side)
{
	CLEANUP(repeats_deinit) struct repeats repeats = { 0 };
	struct error *error = repeats_find(&comparison->paths[side], &repeats);
	AUTO_PROGRESS struct progress progress = progress_begin("reading runs", repeats.list.count);

	comparison->options.is_quiet = repeats.list.count > 1;
	comparison->options.window = comparison->windows[side];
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

static bool is_judged(const struct compared_function *function)
{
	return function->runs[0][SIDE_BASE].count && function->runs[0][SIDE_NEW].count;
}

/*
 * The smaller of the two totals, so that one disturbed run cannot give the function a laxer test.
 */
static double weight_of(const struct compared_function *function)
{
	return 1 + fmin(function->total[SIDE_BASE], function->total[SIDE_NEW]);
}

static bool is_decisive(const struct change *change)
{
	return change->verdict == VERDICT_SLOWER || change->verdict == VERDICT_FASTER;
}

static bool says_more(const struct change *change, const struct change *known)
{
	if (!is_decisive(known))
		return is_decisive(change);
	return change->verdict == VERDICT_SLOWER && change->low > known->high;
}

static void measure_change(const struct comparison *comparison, struct compared_function *function,
			   double risk)
{
	for (size_t i = 0; i < comparison->metric_count; i++) {
		struct change change =
			change_judge(function->runs[i], risk / (double)comparison->metric_count);

		if (!i || says_more(&change, &function->change)) {
			function->metric = &comparison->metrics[i];
			function->change = change;
		}
	}
}

static void judge(struct comparison *comparison, struct compared_function *function, double weights)
{
	measure_change(comparison, function,
		       change_risk(weight_of(function) / weights, comparison->judged));
	if (function->calls[SIDE_BASE] == 0)
		function->change.verdict = VERDICT_ONLY_NEW;
	else if (function->calls[SIDE_NEW] == 0)
		function->change.verdict = VERDICT_ONLY_BASE;
	comparison->verdict_counts[function->change.verdict]++;
}

static int compare_functions(const void *left_item, const void *right_item)
{
	const struct compared_function *left = *(void *const *)left_item;
	const struct compared_function *right = *(void *const *)right_item;

	return COMPARE(left->change.verdict, right->change.verdict) ?:
	       COMPARE(fmax(right->total[SIDE_BASE], right->total[SIDE_NEW]),
		       fmax(left->total[SIDE_BASE], left->total[SIDE_NEW])) ?:
	       strcmp(left->name, right->name);
}

static void label_warnings(struct comparison *comparison)
{
	INTERN_EACH(const struct side_warning, warning, &comparison->side_warnings) {
		const char *side = !warning->is_on[SIDE_NEW]	? "base: "
				   : !warning->is_on[SIDE_BASE] ? "new: "
								: "";

		ARRAY_ADD(&comparison->warnings, memory_format("%s%s", side, warning->text));
	}
}

struct error *comparison_run(struct comparison *comparison)
{
	struct error *error = read_side(comparison, SIDE_BASE);
	double weights = 0;

	if (error || (error = read_side(comparison, SIDE_NEW)))
		return error;
	INTERN_EACH(struct compared_function, function, &comparison->functions) {
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			function->calls[side] /= (double)comparison->run_counts[side];
			function->total[side] /= (double)comparison->run_counts[side];
		}
		comparison->judged += is_judged(function);
		weights += is_judged(function) ? weight_of(function) : 0;
	}
	ARRAY_EACH(function, &comparison->functions.items)
		judge(comparison, *function, weights);
	ARRAY_SORT(&comparison->functions.items, compare_functions);
	label_warnings(comparison);
	return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(function, &comparison->functions.items)
			for (size_t i = 0; i < USUAL_METRIC_COUNT; i++)
				ARRAY_FREE(&((struct compared_function *)*function)->runs[i][side]);
		ARRAY_FREE(&comparison->paths[side]);
	}
	strings_free(&comparison->warnings);
	ARRAY_FREE(&comparison->events);
	intern_deinit(&comparison->functions);
	intern_deinit(&comparison->side_warnings);
	intern_deinit(&comparison->names);
}
