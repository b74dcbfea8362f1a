#include "views/diff/comparison.h"
#include "base/progress.h"
#include "load/load.h"
#include "profile/counts.h"
#include "views/diff/judge.h"
#include "views/diff/own_samples.h"
#include <math.h>

/* A CPU can overlap a call of a few hundred instructions, which cache misses can make this long. */
#define SHORT_CALL_NS 4000
/* Calls overlap much as they would by themselves while at most this share of them is timed. */
#define MOST_TIMED_SHARE 0.25
/* How well the profiler's part of a run is known, at best. */
#define PROGRAM_DOUBT_NS 0.2e6

const char *const basis_names[BASIS_COUNT] = { "cost", "latency", "event" };
const char *const program_figure_names[PROGRAM_FIGURE_COUNT] = { "CPU time", "elapsed time" };

static void check_setup(struct comparison *comparison, enum side side, const struct run *run)
{
	AUTO_FREE char *text = memory_format("%s %d %d %s %s", run->cpu, run->clock_kind,
					     run->fence, run->counter_list, run->patterns->text);
	const char *setup = intern_string(&comparison->names, text, SIZE_MAX);

	if (!comparison->first_setup)
		comparison->first_setup = setup;
	if (setup != comparison->first_setup)
		side_warnings_add(
			&comparison->side_warnings, side,
			"another CPU, clock, fence, counter list or pattern list than in the first run, which can move the figures too");
}

static void add_event(struct comparison *comparison, const char *name)
{
	name_array *events = &comparison->events;

	if (events->count < REGISTRY_MAX_EVENTS &&
	    names_find(events->items, events->count, name) < 0)
		ARRAY_ADD(events, intern_string(&comparison->names, name, SIZE_MAX));
}

static bool is_named_in(const struct pattern_list *list, const struct definition *definition)
{
	const char *path = definition->object ? definition->object->path : NULL;

	for (const struct pattern *match = NULL;
	     (match = pattern_list_next_match(list, match, definition->symbol, path));)
		if (!match->is_glob)
			return true;
	return false;
}

static bool is_named(const struct profile *profile, const struct definition *definition)
{
	const struct selection *selection = profile->options.selection;

	if (selection && selection->text) {
		if (names_find(selection->expressions.items, selection->expressions.count,
			       definition->function->name) >= 0 ||
		    is_named_in(&selection->list, definition))
			return true;
	}
	return is_named_in(&profile->runs.items[0].patterns->list, definition);
}

static bool is_short(const struct profile *profile, const struct row *row)
{
	return row->statistics.trimmed_mean <
	       SHORT_CALL_NS * run_unit_per_ns(&profile->runs.items[0]);
}

/* A long call is fenced in by the probes of the calls within it, and not by its own. */
static bool is_fenced(const struct profile *profile, const struct row *row)
{
	const struct run *run = &profile->runs.items[0];

	if (is_short(profile, row))
		return (double)row->figures.timed > MOST_TIMED_SHARE * (double)row->figures.calls;
	return (double)(run->calls - run->skipped_calls) > MOST_TIMED_SHARE * (double)run->calls;
}

static void add_costs(struct compared_function *function, enum side side,
		      struct own_samples *samples, const struct row *row)
{
	const struct profile *profile = samples->profile;
	struct observation total = metric_observe(metric_named("total"), profile, row);
	struct observation sampled;

	function->is_short[side] |= is_short(profile, row);
	function->is_estimate |= row->figures.is_estimate;
	function->is_bound |= figures_are_bounds(&row->figures);
	function->is_fenced |= is_fenced(profile, row);
	ARRAY_ADD(&function->runs[SERIES_TOTAL][side], total);
	ARRAY_ADD(&function->runs[SERIES_COST][side],
		  observation_scaled(total, 1 / fmax(row->figures.returned, 1)));
	if ((function->is_fenced && !samples->native) || !is_short(profile, row) ||
	    !own_samples_observe(samples, row->function, &sampled))
		return;
	function->eludes_samples |= !own_samples_cover(samples, row->function);
	ARRAY_ADD(&function->runs[SERIES_SAMPLES][side], sampled);
	ARRAY_ADD(&function->runs[SERIES_ALL_SAMPLES][side],
		  observation_scaled(sampled, (double)row->figures.calls));
}

static void add_row(struct comparison *comparison, enum side side, struct own_samples *samples,
		    const struct row *row)
{
	const struct profile *profile = samples->profile;
	struct compared_function identity = {
		.name = intern_string(&comparison->names, row->function->name, SIZE_MAX),
		.is_region = row->function->is_region,
	};
	struct compared_function *function = INTERN(&comparison->functions, &identity, runs, NULL);

	function->calls[side] += (double)row->figures.calls;
	function->total[side] += fmax(row->statistics.total, 0);
	function->is_named |= is_named(profile, row->definition);
	if (row->figures.histogram.count)
		add_costs(function, side, samples, row);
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

/*
 * The profiler's part is measured by the clock. So if it waited for a CPU, too much is taken from
 * the run's CPU time, and the truth may be anything up to the whole.
 */
static void allow_for_waits(struct observation *cpu_time, const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		cpu_time->doubt += run->own_cpu_ns * run->slowdown;
	cpu_time->steady += cpu_time->doubt;
}

static void add_program(struct comparison *comparison, enum side side,
			const struct profile *profile, const struct profile *native)
{
	struct compared_program *program = &comparison->program;
	double runs = (double)comparison->run_counts[side];
	double ns[PROGRAM_FIGURE_COUNT] = { 0 };

	ARRAY_EACH(run, &(native ?: profile)->runs) {
		ns[PROGRAM_CPU_TIME] += run->own_cpu_ns;
		ns[PROGRAM_ELAPSED] =
			fmax(ns[PROGRAM_ELAPSED], run->own_time / run_unit_per_ns(run));
		program->doubt_ns[side] += run->own_cpu_doubt_ns / runs;
	}
	ARRAY_EACH(run, &profile->runs)
		program->time[side] += run->own_time / runs;
	endings_add(&program->endings, side, profile);
	if (window_is_set(&comparison->windows[side]))
		return;
	for (enum program_figure figure = 0; figure < PROGRAM_FIGURE_COUNT; figure++) {
		struct observation seen = { ns[figure], PROGRAM_DOUBT_NS, .steady = ns[figure] };

		if (figure == PROGRAM_ELAPSED)
			seen.doubt = INTERRUPTION_NS;
		else if (comparison->judges_totals && !native)
			allow_for_waits(&seen, profile);
		if (seen.value > 0)
			ARRAY_ADD(&program->runs[figure][side], seen);
	}
}

static struct error *read_repeat(struct comparison *comparison, enum side side,
				 const name_array *paths, const char *native_path)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_PROFILE struct profile *native = NULL;
	struct error *error =
		profile_load(paths->items, paths->count, &comparison->options, &profile);

	if (!error && native_path)
		error = profile_load(&native_path, 1, &comparison->options, &native);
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

	CLEANUP(own_samples_deinit)
	struct own_samples samples = { .profile = profile, .native = native };

	ROW_EACH(row, &profile->rows)
		add_row(comparison, side, &samples, row);
	add_program(comparison, side, profile, native);
	ARRAY_EACH(warning, &profile->warnings)
		side_warnings_add(&comparison->side_warnings, side, *warning);
	side_warnings_end_run(&comparison->side_warnings);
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
		const name_array *natives = &comparison->native_paths[side];

		error = read_repeat(comparison, side, &repeats.list.items[i],
				    i < natives->count ? natives->items[i] : NULL);
		progress_advance(&progress, 1);
	}
	return error;
}

static bool is_notable(const struct compared_function *function)
{
	return !function->is_minor || change_is_decisive(&function->change);
}

static int compare_functions(const void *left_item, const void *right_item)
{
	const struct compared_function *left = *(void *const *)left_item;
	const struct compared_function *right = *(void *const *)right_item;

	return COMPARE(is_notable(right), is_notable(left)) ?:
	       COMPARE(left->is_minor, right->is_minor) ?:
	       COMPARE(left->change.verdict, right->change.verdict) ?:
	       COMPARE(fmax(right->total[SIDE_BASE], right->total[SIDE_NEW]),
		       fmax(left->total[SIDE_BASE], left->total[SIDE_NEW])) ?:
	       strcmp(left->name, right->name);
}

struct error *comparison_run(struct comparison *comparison)
{
	struct error *error = read_side(comparison, SIDE_BASE);

	if (error || (error = read_side(comparison, SIDE_NEW)))
		return error;
	INTERN_EACH(struct compared_function, function, &comparison->functions) {
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			function->calls[side] /= (double)comparison->run_counts[side];
			function->total[side] /= (double)comparison->run_counts[side];
		}
	}
	comparison->program.ending_difference =
		endings_difference(&comparison->program.endings, comparison->is_broken);
	judge_comparison(comparison);
	ARRAY_SORT(&comparison->functions.items, compare_functions);
	INTERN_EACH(const struct compared_function, function, &comparison->functions)
		comparison->notable += is_notable(function);
	side_warnings_list(&comparison->side_warnings, &comparison->warnings);
	if (comparison->program.ending_difference)
		ARRAY_ADD(&comparison->warnings,
			  memory_copy_string(comparison->program.ending_difference));
	return NULL;
}

double comparison_share_of(const struct comparison *comparison,
			   const struct compared_function *function)
{
	const double *time = comparison->program.time;

	return fmax(function->total[SIDE_BASE] / time[SIDE_BASE],
		    function->total[SIDE_NEW] / time[SIDE_NEW]);
}

void comparison_init_like(struct comparison *comparison, const struct comparison *other)
{
	*comparison = (struct comparison){ 0 };
	memcpy(comparison, other, offsetof(struct comparison, unit));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		comparison->paths[side] = comparison->native_paths[side] = (name_array){ 0 };
		ARRAY_EACH(path, &other->native_paths[side])
			ARRAY_ADD(&comparison->native_paths[side], *path);
		ARRAY_EACH(path, &other->paths[side])
			ARRAY_ADD(&comparison->paths[side], *path);
	}
}

void comparison_deinit(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(function, &comparison->functions.items)
			for (size_t i = 0; i < SERIES_COUNT; i++)
				ARRAY_FREE(&((struct compared_function *)*function)->runs[i][side]);
		for (enum program_figure figure = 0; figure < PROGRAM_FIGURE_COUNT; figure++)
			ARRAY_FREE(&comparison->program.runs[figure][side]);
		ARRAY_FREE(&comparison->paths[side]);
		ARRAY_FREE(&comparison->native_paths[side]);
	}
	endings_deinit(&comparison->program.endings);
	strings_free(&comparison->warnings);
	ARRAY_FREE(&comparison->events);
	intern_deinit(&comparison->functions);
	side_warnings_deinit(&comparison->side_warnings);
	free(comparison->program.ending_difference);
	intern_deinit(&comparison->names);
}
