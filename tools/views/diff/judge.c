/*
 * A timed call is fenced in, so its time is its latency. For a long call that is also its cost in
 * place. For a short one there are three other witnesses, if it also ran without fences: the
 * samples of its own instructions, its total as it was fitted into its callers, and the CPU time of
 * the program.
 */
#include "views/diff/judge.h"

/* The part of the risk that goes to the verdicts on the whole program. */
#define PROGRAM_RISK_SHARE 0.3
/* The program cannot go one way while a function with this share of it goes the other. */
#define DOMINANT_SHARE 0.5
/* Counts that differ by less than this share leave the verdict to the figures per call. */
#define LEAST_CHANGE_OF_CALLS 0.01

static const struct metric metric_cost = { "cost", .kind = METRIC_MEAN };
static const struct metric metric_samples = { "samples", .kind = METRIC_MEAN };

static void judge_program(struct compared_program *program, double risk)
{
	/* What the profiler costs unseen cancels out only as far as it works as hard on both sides.
	 */
	double unseen_ns = fabs(program->doubt_ns[SIDE_NEW] - program->doubt_ns[SIDE_BASE]);
	enum side busier = program->doubt_ns[SIDE_NEW] > program->doubt_ns[SIDE_BASE];

	for (enum program_figure figure = 0; figure < PROGRAM_FIGURE_COUNT; figure++) {
		ARRAY_EACH(run, &program->runs[figure][busier])
			run->bias = unseen_ns / run->value;
		program->changes[figure] =
			change_judge(program->runs[figure], risk / PROGRAM_FIGURE_COUNT);
		if (program->ending_difference)
			program->changes[figure].verdict = VERDICT_INCONCLUSIVE;
	}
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

static bool says_more(const struct change *change, const struct change *known)
{
	if (!change_is_decisive(known))
		return change_is_decisive(change);
	return change->verdict == VERDICT_SLOWER && change->low > known->high;
}

static bool agree(const struct change *left, const struct change *right)
{
	return change_is_decisive(left) && left->verdict == right->verdict;
}

static bool disagree(const struct change *cost, const struct change *latency)
{
	if (latency->verdict != VERDICT_INCONCLUSIVE)
		return cost->verdict != latency->verdict &&
		       (change_is_decisive(cost) || change_is_decisive(latency));
	/* Latency may be too noisy for a verdict of its own, and still rule out the cost's change.
	 */
	return change_is_decisive(cost) && cost->estimate * latency->estimate < 0 &&
	       (cost->estimate < latency->low || cost->estimate > latency->high);
}

/* Cost is at most latency, so if the calls of one side are long, that side is the dearer one. */
static bool is_short(const struct compared_function *function)
{
	return function->is_short[SIDE_BASE] && function->is_short[SIDE_NEW];
}

static bool may_overlap(const struct compared_function *function)
{
	return is_short(function) || function->is_bound;
}

static bool has_samples(const struct compared_function *function)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (function->runs[SERIES_SAMPLES][side].count < function->runs[0][side].count)
			return false;
	return true;
}

static void judge_latency(const struct comparison *comparison, struct compared_function *function,
			  double risk)
{
	for (size_t i = 0; i < comparison->metric_count; i++) {
		struct change change = change_judge(function->runs[i], risk);

		if (!i || says_more(&change, &function->change)) {
			function->metric = &comparison->metrics[i];
			function->series = i;
			function->change = change;
		}
	}
	function->latency = function->change;
	function->basis = function->metric->kind == METRIC_EVENT ? BASIS_EVENT
			  : may_overlap(function)		 ? BASIS_LATENCY
								 : BASIS_COST;
	function->change_is_of_bounds = function->is_bound && function->metric->kind == METRIC_SUM;
}

/* Too few samples must not hide a change in latency that they do nothing to contradict. */
static bool only_blurs(const struct change *cost, const struct change *latency)
{
	return cost->verdict == VERDICT_INCONCLUSIVE && change_is_decisive(latency) &&
	       cost->estimate * latency->estimate > 0 && cost->low < latency->estimate &&
	       latency->estimate < cost->high;
}

/*
 * Samples of all of a function's work are its cost. Any other figure could miss its callees, or be
 * too high, and so needs a second witness.
 */
static bool is_believed(const struct compared_function *function, const struct change *cost,
			const struct change *program)
{
	if (has_samples(function) && !function->eludes_samples)
		return !only_blurs(cost, &function->latency);
	if (!agree(cost, &function->latency))
		return agree(cost, program);
	return !says_more(&function->latency, cost) &&
	       (has_samples(function) || agree(cost, program));
}

static void judge_cost(const struct comparison *comparison, struct compared_function *function,
		       double risk)
{
	const struct change *program = &comparison->program.changes[PROGRAM_CPU_TIME];
	bool is_sampled = has_samples(function);
	size_t series = is_sampled ? SERIES_SAMPLES : SERIES_COST;
	struct change cost = change_judge(function->runs[series], risk);

	if (!is_believed(function, &cost, program)) {
		function->awaits_cost = is_sampled && only_blurs(&cost, &function->latency);
		return;
	}
	function->metric = is_sampled ? &metric_samples : &metric_cost;
	function->basis = BASIS_COST;
	function->series = series;
	function->change = cost;
	function->change_is_of_bounds = !is_sampled && function->is_bound;
}

static double growth_of_calls(const struct compared_function *function)
{
	return function->calls[SIDE_NEW] / function->calls[SIDE_BASE] - 1;
}

static void judge_total(struct compared_function *function, double risk)
{
	bool is_sampled = function->metric == &metric_samples;
	size_t series = is_sampled ? SERIES_ALL_SAMPLES : SERIES_TOTAL;
	struct change total = change_judge(function->runs[series], risk);

	/* With more calls, a function is not the same or faster just because each call is. */
	if (!change_is_decisive(&total) &&
	    (growth_of_calls(function) < 0 || function->change.verdict == VERDICT_SLOWER))
		return;
	function->metric = metric_named("total");
	function->series = series;
	function->change = total;
	function->change_is_of_bounds = !is_sampled && function->is_bound;
}

/* Fewer calls can make the program faster although each is slower. */
static bool program_disagrees(const struct comparison *comparison,
			      const struct compared_function *function)
{
	const struct change *program = &comparison->program.changes[PROGRAM_CPU_TIME];

	return change_is_decisive(&function->change) && change_is_decisive(program) &&
	       !agree(&function->change, program) && is_short(function) &&
	       fabs(growth_of_calls(function)) < LEAST_CHANGE_OF_CALLS &&
	       comparison_share_of(comparison, function) >= DOMINANT_SHARE;
}

static void judge_function(const struct comparison *comparison, struct compared_function *function,
			   double risk)
{
	bool tests_cost = is_judged(function) && comparison->metric_count == USUAL_METRIC_COUNT &&
			  may_overlap(function) && (has_samples(function) || !function->is_fenced);
	bool tests_total = is_judged(function) && comparison->judges_totals &&
			   fabs(growth_of_calls(function)) >= LEAST_CHANGE_OF_CALLS;

	risk /= (double)(comparison->metric_count + tests_cost + tests_total);
	judge_latency(comparison, function, risk);
	if (tests_cost)
		judge_cost(comparison, function, risk);
	function->latency_disagrees = disagree(&function->change, &function->latency);
	if (tests_total)
		judge_total(function, risk);
	function->program_disagrees = (tests_cost || comparison_has_native_runs(comparison)) &&
				      program_disagrees(comparison, function);
	function->latency_disagrees |=
		function->program_disagrees && function->basis == BASIS_LATENCY;
	if (function->program_disagrees || comparison_is_void(comparison))
		function->change.verdict = VERDICT_INCONCLUSIVE;
	if (function->calls[SIDE_BASE] == 0)
		function->change.verdict = VERDICT_ONLY_NEW;
	else if (function->calls[SIDE_NEW] == 0)
		function->change.verdict = VERDICT_ONLY_BASE;
}

void judge_comparison(struct comparison *comparison)
{
	/* Any of the looks may be the last, so their risks add up. */
	double look_share = 1 / fmax((double)comparison->looks, 1);
	double functions_share = comparison->judges_totals ? 1 - PROGRAM_RISK_SHARE : 1;
	double weights = 0;

	judge_program(&comparison->program, look_share * PROGRAM_RISK_SHARE * CHANGE_RISK);
	INTERN_EACH(const struct compared_function, function, &comparison->functions) {
		comparison->judged += is_judged(function);
		weights += is_judged(function) ? weight_of(function) : 0;
	}
	INTERN_EACH(struct compared_function, function, &comparison->functions) {
		double risk = change_risk(weight_of(function) / weights, comparison->judged);

		judge_function(comparison, function, look_share * functions_share * risk);
		function->is_minor =
			comparison->passes_over_minor &&
			!(comparison_share_of(comparison, function) >= COMPARISON_MINOR_SHARE);
		comparison->verdict_counts[function->change.verdict]++;
	}
}
