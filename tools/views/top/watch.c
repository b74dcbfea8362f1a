#include "views/top/watch.h"
#include "load/load.h"
#include <math.h>

struct earlier_row {
	const char *name;
	uintptr_t is_region;

	const struct row *row;
};

struct earlier_rows {
	struct intern_table names;
	struct intern_table rows;
};

static struct earlier_row *earlier_row(struct earlier_rows *index, const struct function *function)
{
	struct earlier_row identity = { intern_string(&index->names, function->name, SIZE_MAX),
					function->is_region, NULL };

	return INTERN(&index->rows, &identity, row, NULL);
}

static uint64_t gained(uint64_t now, uint64_t before)
{
	return now > before ? now - before : 0;
}

static void add_difference(struct row_table *rows, const struct row *row,
			   const struct figures *before)
{
	const struct figures *now = &row->figures;
	struct figures figures = {
		.calls = gained(now->calls, before->calls),
		.timed = gained(now->timed, before->timed),
		.returned = now->returned - before->returned,
		.latency_sum = now->latency_sum - before->latency_sum,
		.bound_sum = now->bound_sum - before->bound_sum,
		.sum = now->sum - before->sum,
		.outermost_sum = now->outermost_sum - before->outermost_sum,
		.children_sum = now->children_sum - before->children_sum,
		.clock_step = now->clock_step,
		.is_estimate = now->is_estimate,
		.children_are_estimates = now->children_are_estimates,
	};

	if (!figures.calls && !figures.timed)
		return;
	if (figures.timed)
		histogram_since(&figures.histogram, &now->histogram, &before->histogram);
	row_table_get(rows, row->definition, &row->parts)->figures = figures;
}

static void subtract_rows(struct row_table *rows, const struct profile *now,
			  const struct profile *before)
{
	struct earlier_rows index = { 0 };

	for (size_t i = 0; before && i < row_table_count(&before->rows); i++) {
		const struct row *row = row_table_at(&before->rows, i);

		earlier_row(&index, row->function)->row = row;
	}
	ROW_EACH(row, &now->rows) {
		const struct row *earlier = earlier_row(&index, row->function)->row;

		add_difference(rows, row, earlier ? &earlier->figures : &(struct figures){ 0 });
	}
	row_table_finish(rows, 0);
	intern_deinit(&index.names);
	intern_deinit(&index.rows);
}

static void describe_interval(struct watch *watch, const struct profile *before)
{
	const struct profile *now = watch->latest;

	row_table_deinit(&watch->interval.rows);
	/* Its own registry stays empty, so it has no counted events. */
	watch->interval = (struct profile){
		.options = now->options,
		.unit = now->unit,
		.runs = now->runs,
		.active_time = fmax(now->active_time - (before ? before->active_time : 0), 0),
	};
	subtract_rows(&watch->interval.rows, now, before);
	watch->is_since_start = !before;
	watch->is_live = false;
	watch->is_paused = true;
	watch->interval_ns = 0;
	ARRAY_EACH(run, &now->runs) {
		const struct run *earlier =
			before ? &before->runs.items[run->index] : &(struct run){ 0 };

		watch->is_live |= run->ending.outcome == OUTCOME_RUNNING || run->ending.running;
		watch->is_paused &= run->is_paused;
		watch->interval_ns =
			fmax(watch->interval_ns, run->elapsed_ns - run->paused_ns -
							 earlier->elapsed_ns + earlier->paused_ns);
	}
}

static struct error *load(const struct watch *watch, const struct profile *scale,
			  struct profile **profile)
{
	struct profile_options options = watch->options;

	options.earlier = scale;
	options.is_quiet = true;
	return profile_load(watch->paths, watch->path_count, &options, profile);
}

static bool has_same_runs(const struct profile *now, const struct profile *before)
{
	if (now->unit != before->unit || now->runs.count != before->runs.count)
		return false;
	ARRAY_EACH(run, &now->runs)
		if (run->run_id != before->runs.items[run->index].run_id)
			return false;
	return true;
}

static void forget(struct watch *watch)
{
	if (watch->baseline != watch->latest)
		profile_destroy(watch->baseline);
	profile_destroy(watch->latest);
}

struct error *watch_advance(struct watch *watch)
{
	struct profile *now;
	struct error *error = load(watch, watch->baseline, &now);

	if (error)
		return error;

	struct watch old = *watch;
	bool continues = old.baseline && has_same_runs(now, old.baseline);
	uint32_t rounds = now->runs.items[0].clock.rounds;

	watch->latest = watch->baseline = now;
	describe_interval(watch, continues ? old.baseline : NULL);
	forget(&old);
	if (continues && rounds < 2 * watch->calibration_rounds + 1)
		return NULL;
	/* The run has measured its clock much better by now, so later intervals use that. */
	watch->calibration_rounds = rounds;
	return continues ? load(watch, NULL, &watch->baseline) : NULL;
}

void watch_deinit(struct watch *watch)
{
	row_table_deinit(&watch->interval.rows);
	forget(watch);
}
