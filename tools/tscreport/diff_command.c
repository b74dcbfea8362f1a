#include "export/html/comparison.h"
#include "tscreport/command.h"
#include "views/diff/diff_view.h"
#include "views/diff/gate.h"

static struct comparison comparison = { .metrics = metrics, .metric_count = USUAL_METRIC_COUNT };
static name_array *named_side;
static struct gate gate = { .limit = NAN };
static struct time_point turning_point;

static void take_operand(const char *operand)
{
	ARRAY_ADD(named_side ?: &request.operands, operand);
}

static void default_to(struct time_point *point, struct time_point fallback)
{
	if (!point->kind)
		*point = fallback;
}

/* Returns whether the sides were given windows of their own. */
static bool choose_windows(void)
{
	struct window *windows = comparison.windows;

	default_to(&windows[SIDE_BASE].to, turning_point);
	default_to(&windows[SIDE_NEW].from, turning_point);

	bool differ = window_is_set(&windows[SIDE_BASE]) || window_is_set(&windows[SIDE_NEW]);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		default_to(&windows[side].from, request.profile.window.from);
		default_to(&windows[side].to, request.profile.window.to);
	}
	return differ;
}

static struct error *choose_sides(void)
{
	if (choose_windows() && !named_side && request.operands.count != SIDE_COUNT) {
		request_default_operands();
		for (enum side side = 0; side < SIDE_COUNT; side++)
			ARRAY_EACH(path, &request.operands)
				ARRAY_ADD(&comparison.paths[side], *path);
		return NULL;
	}
	if (!named_side && request.operands.count == SIDE_COUNT) {
		for (enum side side = 0; side < SIDE_COUNT; side++)
			ARRAY_ADD(&comparison.paths[side], request.operands.items[side]);
		return NULL;
	}
	if (request.operands.count || !comparison.paths[SIDE_BASE].count ||
	    !comparison.paths[SIDE_NEW].count)
		return error_create(
			"diff needs two traces, or --base TRACE... --new TRACE..., or one trace and --at=TIME");
	return NULL;
}

/* Only the traces can tell whether a name is an event's. */
static struct error *check_metric(void)
{
	AUTO_FREE char *names = NULL;

	if (comparison.metrics->kind != METRIC_EVENT || comparison.judged)
		return NULL;
	for (const struct metric *metric = metrics; metric->name; metric++)
		words_append(&names, "%s, ", metric->name);
	return error_create("--metric: '%s' is not %sor an event that was counted on both sides",
			    comparison.metrics->name, names);
}

static char *name_side(enum side side)
{
	const name_array *paths = &comparison.paths[side];

	if (paths->count == 1)
		return memory_copy_string(paths->items[0]);
	return memory_format("%s and %zu more", paths->items[0], paths->count - 1);
}

static struct error *print_page(void)
{
	AUTO_FREE char *base = name_side(SIDE_BASE);
	AUTO_FREE char *new = name_side(SIDE_NEW);

	return html_print_comparison(&comparison, &gate, (const char *[]){ base, new },
				     request.view.top, &request.exit_status);
}

static struct error *compare(void)
{
	struct error *error = choose_sides();
	struct document document;

	comparison.options = request.profile;
	if (error || (error = comparison_run(&comparison)) || (error = check_metric()))
		return error;
	gate_apply(&gate, &comparison);
	if (!isnan(gate.limit) && !comparison.judged)
		return gate_refuse_empty(&gate, &comparison);
	if (request.wants_page)
		return print_page();
	document_begin(&document, request.format, stdout, comparison.unit);
	diff_view_print(&comparison, request.view.top, &document);
	request.exit_status = gate_print(&gate, &document);
	return document_end(&document, comparison.warnings.items, comparison.warnings.count);
}

static struct error *run(void)
{
	struct error *error = compare();

	gate_deinit(&gate);
	comparison_deinit(&comparison);
	return error;
}

static struct error *set_side(const struct option_row *row, const char *value)
{
	named_side = (name_array *)row->data;
	take_operand(value);
	return NULL;
}

static struct error *set_metric(const struct option_row *row, const char *value)
{
	static struct metric event = { .kind = METRIC_EVENT };

	(void)row;
	event.name = value;
	comparison.metrics = metric_named(value) ?: &event;
	comparison.metric_count = 1;
	return NULL;
}

static const struct option_row *const option_rows[] = {
	OWN_OPTION("base", 0, "TRACE...", "the runs before the change", set_side,
		   .data = &comparison.paths[SIDE_BASE]),
	OWN_OPTION("new", 0, "TRACE...", "the runs after it", set_side,
		   .data = &comparison.paths[SIDE_NEW]),
	OWN_OPTION("at", 0, "TIME", "compare what came before this time with what came after",
		   option_read_time_point, .data = &turning_point),
	OWN_OPTION("base-from", 0, "TIME", "where the base's window begins", option_read_time_point,
		   .data = &comparison.windows[SIDE_BASE].from),
	OWN_OPTION("base-to", 0, "TIME", "where it ends", option_read_time_point,
		   .data = &comparison.windows[SIDE_BASE].to),
	OWN_OPTION("new-from", 0, "TIME", "where the new side's window begins",
		   option_read_time_point, .data = &comparison.windows[SIDE_NEW].from),
	OWN_OPTION("new-to", 0, "TIME", "where it ends", option_read_time_point,
		   .data = &comparison.windows[SIDE_NEW].to),
	OWN_OPTION("fail-above", 0, "PERCENT",
		   "exit with 1 if a function is slower by more, or a side is broken",
		   option_read_share, .number = &gate.limit),
	OWN_OPTION("metric", 0, "trimmed_mean|p50|mean|total|self|min|p90|p99|p999|max",
		   "only this or an event per call; default: the first three", set_metric),
	&option_select,
	&option_from,
	&option_to,
	&option_top,
	&option_unit,
	&option_raw,
	&option_format_or_page,
	NULL,
};

const struct command command_diff = {
	.name = "diff",
	.operands = "[BASE NEW | TRACE]",
	.summary = "Say which functions became slower or faster",
	.options = option_rows,
	.take_operand = take_operand,
	.run = run,
};
