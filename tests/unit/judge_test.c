/* Which figure a verdict goes by, and when a comparison may stop, on made-up runs. */
#include "support/random.h"
#include "support/unit.h"
#include "views/diff/gate.h"
#include "views/diff/judge.h"
#include "views/diff/looks.h"

#define CALLS 1e6
#define LATENCY 100.0
#define COST 50.0
#define RUNS 8
#define QUIET 0.02
#define TRIALS 1000

/* Each factor is the new side's over the base's. A figure with 0 was not observed. */
struct story {
	double latency;
	double samples;
	double total; /* per call */
	double program;
	double calls;
	double noise;
	double samples_noise;
	bool is_long;
	bool is_fenced;
	bool eludes_samples;
};

static struct comparison comparison;
static struct compared_function *function;
static struct gate gate;

static void observe(observation_array sides[SIDE_COUNT], size_t runs, double value, double factor,
		    double noise, struct random *random)
{
	for (size_t i = 0; factor > 0 && i < SIDE_COUNT * runs; i++) {
		double seen =
			value * (i % SIDE_COUNT ? factor : 1) * exp(noise * random_normal(random));

		ARRAY_ADD(&sides[i % SIDE_COUNT],
			  (struct observation){ seen, 1e-9, .steady = seen });
	}
}

static int forget(void **state)
{
	(void)state;
	comparison_deinit(&comparison);
	gate_deinit(&gate);
	comparison = (struct comparison){ .metrics = metrics,
					  .metric_count = USUAL_METRIC_COUNT,
					  .judges_totals = true };
	gate = (struct gate){ .limit = CHANGE_SAME_WITHIN };
	return 0;
}

/* More runs of one seed begin with the same ones. */
static void tell(struct story story, size_t runs, size_t looks, uint32_t seed)
{
	double calls = story.calls ?: 1;
	double noise = story.noise ?: QUIET;
	struct random seeds = random_seeded(seed);
	struct random randoms[SERIES_COUNT + PROGRAM_FIGURE_COUNT];

	random_fill(&seeds, randoms, sizeof(randoms));
	forget(NULL);
	comparison.looks = looks;
	function = INTERN(&comparison.functions, &(struct compared_function){ .name = "f" }, runs,
			  NULL);
	function->is_fenced = story.is_fenced;
	function->eludes_samples = story.eludes_samples;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		function->is_short[side] = !story.is_long;
		function->calls[side] = side ? calls * CALLS : CALLS;
		function->total[side] = comparison.program.time[side] = COST * CALLS;
	}

	const double factors[SERIES_COUNT] = {
		[0 ... USUAL_METRIC_COUNT - 1] = story.latency,
		[SERIES_COST] = story.total ?: story.latency,
		[SERIES_TOTAL] = (story.total ?: story.latency) * calls,
		[SERIES_SAMPLES] = story.samples,
		[SERIES_ALL_SAMPLES] = story.samples * calls,
	};

	for (size_t i = 0; i < SERIES_COUNT; i++)
		observe(function->runs[i], runs, i < USUAL_METRIC_COUNT ? LATENCY : COST,
			factors[i], i == SERIES_SAMPLES ? story.samples_noise ?: noise : noise,
			&randoms[i]);
	for (size_t i = 0; i < PROGRAM_FIGURE_COUNT; i++)
		observe(comparison.program.runs[i], runs, COST * CALLS, story.program, noise,
			&randoms[SERIES_COUNT + i]);
	judge_comparison(&comparison);
	gate_apply(&gate, &comparison);
}

#define JUDGE(expected_verdict, expected_basis, ...)                          \
	do {                                                                  \
		tell((struct story){ __VA_ARGS__ }, RUNS, 0, 1);              \
		assert_int_equal(function->change.verdict, expected_verdict); \
		assert_int_equal(function->basis, expected_basis);            \
	} while (0)

static void cost_decides_where_latency_goes_the_other_way(void **state)
{
	(void)state;
	JUDGE(VERDICT_FASTER, BASIS_COST, .latency = 1.48, .samples = 0.5, .program = 0.5);
	assert_true(function->latency_disagrees);
	assert_int_equal(gate.reasons.count, 0);
	JUDGE(VERDICT_SLOWER, BASIS_COST, .latency = 0.67, .samples = 2, .program = 2);
	assert_true(function->latency_disagrees);
	assert_int_equal(gate.reasons.count, 1);
}

static void fenced_calls_tell_only_of_latency_unless_they_are_long(void **state)
{
	(void)state;
	JUDGE(VERDICT_SLOWER, BASIS_LATENCY, .latency = 1.48, .is_fenced = true);
	assert_true(compared_only_in_latency(function));
	assert_non_null(strstr(gate.reasons.items[0], "f (in latency)"));
	JUDGE(VERDICT_SLOWER, BASIS_COST, .latency = 1.48, .is_fenced = true, .is_long = true);
}

static void a_partial_figure_needs_a_second_witness(void **state)
{
	(void)state;
	JUDGE(VERDICT_FASTER, BASIS_COST, .latency = 1.48, .total = 0.5, .program = 0.5);
	JUDGE(VERDICT_SLOWER, BASIS_LATENCY, .latency = 1.48, .total = 0.5);
	JUDGE(VERDICT_SLOWER, BASIS_LATENCY, .latency = 1.48, .samples = 0.5,
	      .eludes_samples = true);
}

static void the_main_function_cannot_go_against_its_program(void **state)
{
	(void)state;
	JUDGE(VERDICT_INCONCLUSIVE, BASIS_LATENCY, .latency = 1.48, .program = 0.5);
	assert_true(function->program_disagrees && function->latency_disagrees);
	assert_int_equal(gate.reasons.count + gate.undecided, 0);
}

static void a_change_in_latency_stands_where_samples_are_too_noisy(void **state)
{
	int stood = 0;

	(void)state;
	for (uint32_t seed = 0; seed < TRIALS / 10; seed++) {
		tell((struct story){ .latency = 1.5, .samples = 1.5, .samples_noise = 0.4 }, RUNS,
		     0, seed);
		stood += function->change.verdict == VERDICT_SLOWER;
		assert_false(function->basis == BASIS_LATENCY && gate_is_clear(&gate, &comparison));
	}
	assert_in_range(stood, 85, 100);
}

static void more_calls_are_slower_in_total(void **state)
{
	(void)state;
	JUDGE(VERDICT_SLOWER, BASIS_COST, .latency = 0.8, .calls = 3, .is_long = true);
	assert_non_null(strstr(gate.reasons.items[0], "with more calls"));
	JUDGE(VERDICT_FASTER, BASIS_COST, .latency = 2, .calls = 0.1, .is_long = true);
}

static void a_pass_names_what_may_be_above_the_limit(void **state)
{
	(void)state;
	JUDGE(VERDICT_FASTER, BASIS_COST, .latency = 0.5, .program = 0.5, .is_long = true);
	assert_int_equal(gate.undecided, 0);

	/* The estimate is below the limit, and the interval reaches above it. */
	JUDGE(VERDICT_INCONCLUSIVE, BASIS_COST, .latency = 0.9, .program = 0.1, .noise = 0.3,
	      .is_long = true);
	assert_true(function->change.estimate < gate.limit);
	assert_int_equal(gate.reasons.count, 0);
	assert_int_equal(gate.undecided, 1);
	assert_string_equal(gate.undecided_names, "f");

	JUDGE(VERDICT_FASTER, BASIS_LATENCY, .latency = 0.5, .program = 0.5, .is_fenced = true);
	assert_int_equal(gate.undecided, 1);
	assert_string_equal(gate.undecided_names, "f (only its latency is known)");
}

/* Returns the runs a side that it took. */
static size_t tell_until_clear(struct story story, uint32_t seed)
{
	size_t look = 0;

	do
		tell(story, runs_at_look[look++], LOOK_COUNT, seed);
	while (look < LOOK_COUNT && !gate_is_clear(&gate, &comparison));
	return runs_at_look[look - 1];
}

static void stopping_early_raises_no_more_alarms(void **state)
{
	static const double noises[] = { 0.01, 0.04, 0.2 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		struct story same = {
			.latency = 1, .samples = 1, .program = 1, .noise = noises[i]
		};
		int alarms = 0;

		for (uint32_t seed = 0; seed < TRIALS; seed++) {
			tell_until_clear(same, seed);
			alarms +=
				change_is_decisive(&function->change) ||
				change_is_decisive(&comparison.program.changes[PROGRAM_CPU_TIME]) ||
				change_is_decisive(&comparison.program.changes[PROGRAM_ELAPSED]);
		}
		assert_in_range(alarms, 0, TRIALS * CHANGE_RISK);
	}
}

static void only_a_clear_answer_stops_early(void **state)
{
	struct story gross = { .latency = 3, .samples = 3, .program = 3 };
	struct story noisy = { .latency = 1, .samples = 1, .program = 1, .noise = 0.3 };

	(void)state;
	assert_int_equal(tell_until_clear(gross, 1), runs_at_look[0]);
	assert_int_equal(tell_until_clear(noisy, 1), runs_at_look[LOOK_COUNT - 1]);
}

static void a_warning_is_not_repeated_for_each_run(void **state)
{
	struct side_warnings all = { 0 };
	AUTO_STRINGS string_array lines = { 0 };

	(void)state;
	side_warnings_add(&all, SIDE_BASE, "waited 0.2 s for a CPU");
	side_warnings_add(&all, SIDE_BASE, "inlined: f");
	side_warnings_add(&all, SIDE_BASE, "inlined: g");
	side_warnings_end_run(&all);
	side_warnings_add(&all, SIDE_BASE, "waited 91 ms for a CPU");
	side_warnings_end_run(&all);
	side_warnings_add(&all, SIDE_NEW, "inlined: g");
	side_warnings_list(&all, &lines);
	side_warnings_deinit(&all);
	assert_int_equal(lines.count, 3);
	assert_string_equal(lines.items[0], "base: waited 0.2 s for a CPU");
	assert_string_equal(lines.items[1], "base: inlined: f");
	assert_string_equal(lines.items[2], "inlined: g");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cost_decides_where_latency_goes_the_other_way),
		cmocka_unit_test(fenced_calls_tell_only_of_latency_unless_they_are_long),
		cmocka_unit_test(a_partial_figure_needs_a_second_witness),
		cmocka_unit_test(the_main_function_cannot_go_against_its_program),
		cmocka_unit_test(a_change_in_latency_stands_where_samples_are_too_noisy),
		cmocka_unit_test(more_calls_are_slower_in_total),
		cmocka_unit_test(a_pass_names_what_may_be_above_the_limit),
		cmocka_unit_test(stopping_early_raises_no_more_alarms),
		cmocka_unit_test(only_a_clear_answer_stops_early),
		cmocka_unit_test(a_warning_is_not_repeated_for_each_run),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
