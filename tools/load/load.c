#include "load/load.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "diagnosis/warnings.h"
#include "tally/tally.h"

/* Each worker takes a stretch of the runs, so that a merge in order gives repeatable sums. */
struct worker {
	struct profile *profile;
	struct progress *progress;
	size_t first_run;
	size_t end_run;
	struct tables tables;
	struct error *error;
};

/* Returns 0 if the trace cannot be put in that unit. */
static double unit_per_tick(const struct clock *clock, enum unit unit)
{
	if (unit == UNIT_CYCLES)
		return clock->cycles_per_tick.value;
	if (unit == UNIT_NS)
		return clock->ticks_per_ns.value > 0 ? 1 / clock->ticks_per_ns.value : 0;
	return 1;
}

bool profile_is_first_sight(struct intern_table *seen, const struct trace_header *header)
{
	uint64_t identity[] = { header->run_id, header->start_realtime_ns, header->start_ticks,
				header->rank };
	bool is_new;

	intern_item(seen, identity, sizeof(identity), sizeof(identity), &is_new);
	return is_new;
}

/* Reads each header, so that a bad file is refused before any long work. */
static struct error *survey(struct profile *profile, const char *const *paths, size_t count)
{
	CLEANUP(intern_deinit) struct intern_table seen = { 0 };
	struct word_list repeats = { 0 };
	struct error *error = NULL;

	for (size_t i = 0; i < count; i++) {
		AUTO_TRACE struct trace trace;

		if ((error = trace_peek(paths[i], &trace)))
			break;
		if (!profile_is_first_sight(&seen, &trace.header)) {
			word_list_add(&repeats, "%s", paths[i]);
			continue;
		}
		ARRAY_ADD(&profile->runs, (struct run){ .path = paths[i],
							.index = profile->runs.count,
							.flags = trace.header.flags,
							.clock = trace.clock });
		if (trace.header.start_realtime_ns < profile->start_realtime_ns)
			profile->start_realtime_ns = trace.header.start_realtime_ns;
	}
	profile_warn_of_list(profile, "left out, as duplicates of traces that were already given",
			     &repeats);
	return error;
}

static void choose_unit(struct profile *profile)
{
	profile->unit = profile->options.unit;
	for (size_t i = 0; i < profile->runs.count;) {
		const struct run *run = &profile->runs.items[i++];

		if (unit_per_tick(&run->clock, profile->unit) > 0)
			continue;
		/* A trace without calls has no durations that the user could miss. */
		if (!(run->flags & RUN_ONLY_SAMPLED) || profile->runs.count > 1)
			profile_warn(profile,
				     "%s holds no measurement of %s per tick, so the unit is %s",
				     run->path, unit_names[profile->unit],
				     unit_names[profile->unit + 1]);
		profile->unit++;
		i = 0;
	}
	ARRAY_EACH(run, &profile->runs)
		run->unit_per_tick = unit_per_tick(&run->clock, profile->unit);
}

static void merge_tables(struct tables *into, struct tables *from)
{
	row_table_merge(&into->rows, &from->rows);
	row_table_merge(&into->tree_rows, &from->tree_rows);
}

static struct error *read_run(struct worker *worker, struct run *run)
{
	AUTO_TRACE struct trace trace;
	struct error *error = trace_open(run->path, &trace);
	struct tables tables = { 0 };

	if (error)
		return error;
	tally_trace(worker->profile, &trace, run, &tables);
	row_table_end_run(&tables.rows, run->index);
	merge_tables(&worker->tables, &tables);
	return NULL;
}

static void *work(void *item)
{
	struct worker *worker = item;

	for (size_t i = worker->first_run; i < worker->end_run && !worker->error; i++) {
		worker->error = read_run(worker, &worker->profile->runs.items[i]);
		progress_advance(worker->progress, 1);
	}
	return NULL;
}

static struct error *read_runs(struct profile *profile)
{
	size_t runs = profile->runs.count;
	size_t count = runs < parallel_core_count() ? runs : parallel_core_count();
	AUTO_FREE struct worker *workers = memory_zeroed(count, sizeof(*workers));
	AUTO_PROGRESS struct progress progress = { 0 };
	struct tables tables = { 0 };
	struct error *error = NULL;

	if (!profile->options.is_quiet)
		progress = progress_begin("reading traces", runs);
	for (size_t i = 0; i < count; i++)
		workers[i] = (struct worker){ .profile = profile,
					      .progress = &progress,
					      .first_run = runs * i / count,
					      .end_run = runs * (i + 1) / count };
	parallel_run(work, workers, count, sizeof(*workers));
	for (size_t i = 0; i < count; i++) {
		merge_tables(&tables, &workers[i].tables);
		if (error)
			error_destroy(workers[i].error);
		else
			error = workers[i].error;
	}
	profile->rows = tables.rows;
	profile->tree.rows = tables.tree_rows;
	return error;
}

static void finish(struct profile *profile)
{
	const struct split_keys *by = &profile->options.by;

	profile->has_ranks = profile->runs.count > 1;
	ARRAY_EACH(run, &profile->runs) {
		profile->active_time += profile->options.is_raw ? run->active_time : run->own_time;
		profile->calls += run->calls;
		profile->has_ranks &= run->rank >= 0;
	}
	for (size_t key = 0; key < by->count; key++)
		if (by->of[key]->regroup)
			by->of[key]->regroup(&profile->registry, &profile->rows, key);
	row_table_finish(&profile->rows, profile->runs.count);
	/* This opens the binaries, whose faults are among the warnings. */
	ROW_EACH(row, &profile->tree.rows)
		if (tree_row_stack(row))
			stack_callers(&profile->registry, tree_row_stack(row));
	warn_of_everything(profile);
	if (profile->options.wants_tree)
		tree_build(profile);
}

static struct error *check_window(const struct profile *profile)
{
	const struct window *window = &profile->options.window;
	struct time_span covered = profile_window(profile);

	if (!window_is_set(window) && !profile->options.wants_timeline)
		return NULL;

	struct error *error = profile_check_time_axis(profile);

	if (error || covered.to_ns > covered.from_ns || !(window->from.kind || window->to.kind))
		return error;

	const struct run *run = &profile->runs.items[0];
	struct time_span asked = window_asked(window, run);

	return window_refuse(asked.from_ns >= asked.to_ns, profile_whole_span(profile));
}

static struct error *load_once(const char *const *paths, size_t count,
			       const struct profile_options *options, struct profile **result)
{
	AUTO_PROFILE struct profile *profile = memory_zeroed(1, sizeof(*profile));

	profile->options = *options;
	profile->start_realtime_ns = UINT64_MAX;
	registry_init(&profile->registry, options->selection);

	struct error *error =
		count ? survey(profile, paths, count) : error_create("no trace given");

	if (error)
		return error;
	choose_unit(profile);
	if ((error = read_runs(profile) ?: check_window(profile)))
		return error;
	finish(profile);
	*result = TAKE(profile);
	return NULL;
}

/* A history that a busy thread moves while its results are being copied is missed, or seen twice.
 */
#define LIVE_ATTEMPTS 3
#define CALLS_PER_MISPLACED_CALL 200

static bool is_torn(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run_is_live(run) && !run->space_error &&
		    run->misplaced_calls > run->calls / CALLS_PER_MISPLACED_CALL)
			return true;
	return false;
}

struct error *profile_load(const char *const *paths, size_t count,
			   const struct profile_options *options, struct profile **result)
{
	for (int attempt = 1;; attempt++) {
		struct error *error = load_once(paths, count, options, result);

		if (error || attempt == LIVE_ATTEMPTS || !is_torn(*result))
			return error;
		profile_destroy(TAKE(*result));
	}
}
