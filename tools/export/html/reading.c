#include "export/html/reading.h"
#include "export/stacks.h"
#include "load/kept_insides.h"
#include "load/load.h"

/* Each of these is compared with every call that its thread has kept. */
#define MOST_SEARCHED_CALLS 256
/* Rows that are divided by thread take memory for each trace. */
#define MOST_DIVIDED_RUNS 512
/* The ranks that spent the least and the most time in so many functions are sure to be among them.
 */
#define TELLING_FUNCTIONS 64

const char *const aspect_names[ASPECT_COUNT] = { "functions", "sites", "values", "stacks" };

static const struct split *const aspect_splits[ASPECT_COUNT] = {
	[ASPECT_SITES] = &split_by_site,
	[ASPECT_VALUES] = &split_by_value,
	[ASPECT_STACKS] = &split_by_stack,
};

static bool was_recorded(const struct profile *profile, enum aspect aspect)
{
	if (aspect != ASPECT_VALUES)
		return aspect == ASPECT_SITES || profile->tree.has_stacks;
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions)
		if (definition->is_selected && definition->value_source != VALUE_SOURCE_NONE)
			return true;
	return false;
}

static int compare_slowest_first(const void *left, const void *right)
{
	return COMPARE((*(struct call *const *)right)->duration,
		       (*(struct call *const *)left)->duration);
}

/* Leaves an arranged inside, or none, on the calls that are sure to have kept theirs. */
static struct error *complete_insides(struct profile *profile)
{
	AUTO_ARRAY ARRAY(struct call *) calls = { 0 };

	ROW_EACH(row, &profile->rows) {
		ARRAY_EACH(call, &row->slowest) {
			if (call - row->slowest.items < TRACE_INSIDE_CALLS && call->nested_calls)
				ARRAY_ADD(&calls, call);
			else
				call->inside = NULL;
		}
	}
	ARRAY_SORT(&calls, compare_slowest_first);
	for (; calls.count > MOST_SEARCHED_CALLS; calls.count--)
		if (calls.items[calls.count - 1]->inside)
			inside_arrange(calls.items[calls.count - 1]->inside);
	return profile_complete_insides(profile, calls.items, calls.count);
}

static struct error *load(struct reading *reading, enum aspect aspect,
			  const struct profile_options *options)
{
	return profile_load(reading->paths.items, reading->paths.count, options,
			    &reading->profiles[aspect]);
}

static struct error *load_main(struct reading *reading, struct profile_options options)
{
	AUTO_ERROR struct error *error = load(reading, ASPECT_FUNCTIONS, &options);

	/* An old trace has no time axis. Any other fault shows again. */
	options.wants_timeline = false;
	return (error ? load(reading, ASPECT_FUNCTIONS, &options) : NULL)
		       ?: complete_insides(reading_main(reading));
}

static struct error *load_aspects(struct reading *reading, const struct profile_options *options)
{
	struct error *error = load_main(reading, *options);

	for (enum aspect aspect = ASPECT_SITES; aspect < ASPECT_COUNT && !error; aspect++) {
		struct profile_options split = { .unit = reading_main(reading)->unit,
						 .is_raw = options->is_raw,
						 .selection = options->selection,
						 .window = options->window,
						 .by = { { aspect_splits[aspect] }, 1 } };

		for (size_t i = 0; i < options->by.count; i++)
			split.by.of[split.by.count++] = options->by.of[i];
		if (was_recorded(reading_main(reading), aspect))
			error = load(reading, aspect, &split);
	}
	return error;
}

struct error *reading_load(struct reading *reading, const struct export_job *job, enum unit unit)
{
	struct profile_options options;
	struct error *error = stacks_options(job, false, &options);

	if (error)
		return error;
	for (size_t i = 0; i < job->trace_count; i++)
		ARRAY_ADD(&reading->paths, job->traces[i]);
	options.unit = unit;
	options.selection = job->options.selection;
	options.shows_wall_clock = job->options.shows_wall_clock;
	options.wants_slowest = options.wants_insides = options.wants_timeline = true;
	return load_aspects(reading, &options);
}

static int compare_costliest_first(const void *left, const void *right)
{
	return COMPARE((*(const struct row *const *)right)->spread.sum,
		       (*(const struct row *const *)left)->spread.sum);
}

/* The run that began first is always there, so that times are counted from the same moment. */
static void choose_traces(const struct profile *whole, name_array *paths)
{
	AUTO_ARRAY ARRAY(const struct row *) rows = { 0 };
	AUTO_MAP struct map chosen = { 0 };

	ROW_EACH(row, &whole->rows)
		ARRAY_ADD(&rows, row);
	ARRAY_SORT(&rows, compare_costliest_first);
	for (size_t i = 0; i < rows.count && i < TELLING_FUNCTIONS; i++) {
		map_set(&chosen, rows.items[i]->spread.min_run + 1, true);
		map_set(&chosen, rows.items[i]->spread.max_run + 1, true);
	}
	ARRAY_EACH(run, &whole->runs)
		if (run->start_realtime_ns == whole->start_realtime_ns)
			map_set(&chosen, run->index + 1, true);
	ARRAY_EACH(run, &whole->runs) {
		if (chosen.table.count < MOST_DIVIDED_RUNS)
			map_set(&chosen, run->index + 1, true);
		if (map_get(&chosen, run->index + 1))
			ARRAY_ADD(paths, run->path);
	}
}

static const void *thread_or_process(const struct origin *origin)
{
	return origin->thread ? (const void *)origin->thread : origin->process;
}

static char *no_name(const struct profile *profile, const void *group)
{
	(void)profile;
	(void)group;
	return memory_copy_string("");
}

struct error *reading_load_divided(struct reading *reading, const struct reading *whole)
{
	static const struct tree_split roots = { .group_of = thread_or_process,
						 .name_group = no_name };
	struct profile_options options = reading_main(whole)->options;

	choose_traces(reading_main(whole), &reading->paths);
	options.unit = reading_main(whole)->unit;
	options.by = (struct split_keys){ { &split_by_process, &split_by_thread }, 2 };
	options.tree_split = &roots;
	return load_aspects(reading, &options);
}

void reading_deinit(struct reading *reading)
{
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
		profile_destroy(reading->profiles[aspect]);
	ARRAY_FREE(&reading->paths);
}
