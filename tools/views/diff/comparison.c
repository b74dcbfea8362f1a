#include "views/diff/comparison.h"
#include <math.h>

static bool is_judged(const struct compared_function *function)
{
	return function->runs[0][SIDE_BASE].count && function->runs[0][SIDE_NEW].count;
}

/* The lesser side, so that a disturbed run does not win its function a laxer test. */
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
	ARRAY_EACH(each, &comparison->side_warnings.items) {
		const struct side_warning *warning = *each;
		const char *side = !warning->is_on[SIDE_NEW]	? "base: "
				   : !warning->is_on[SIDE_BASE] ? "new: "
								: "";

		ARRAY_ADD(&comparison->warnings, memory_format("%s%s", side, warning->text));
	}
}

struct error *comparison_run(struct comparison *comparison)
{
	struct error *error = comparison_read_side(comparison, SIDE_BASE);
	double weights = 0;

	if (error || (error = comparison_read_side(comparison, SIDE_NEW)))
		return error;
	ARRAY_EACH(each, &comparison->functions.items) {
		struct compared_function *function = *each;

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
	ARRAY_EACH(warning, &comparison->warnings)
		free(*warning);
	ARRAY_FREE(&comparison->warnings);
	ARRAY_FREE(&comparison->events);
	intern_deinit(&comparison->functions);
	intern_deinit(&comparison->side_warnings);
	intern_deinit(&comparison->names);
}
