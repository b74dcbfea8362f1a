#include "analysis/comparison.h"
#include <math.h>

static bool is_judged(const struct compared_function *function)
{
	return function->runs[SIDE_BASE].count && function->runs[SIDE_NEW].count;
}

/* The lesser side, so that a disturbed run does not win its function a laxer test. */
static double weight_of(const struct compared_function *function)
{
	return 1 + fmin(function->total[SIDE_BASE], function->total[SIDE_NEW]);
}

static void judge(struct comparison *comparison, struct compared_function *function, double weights)
{
	function->change = change_judge(
		function->runs, change_risk(weight_of(function) / weights, comparison->judged));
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
	return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(function, &comparison->functions.items)
			ARRAY_FREE(&((struct compared_function *)*function)->runs[side]);
		ARRAY_FREE(&comparison->paths[side]);
	}
	intern_deinit(&comparison->functions);
	intern_deinit(&comparison->warnings);
	intern_deinit(&comparison->names);
}
