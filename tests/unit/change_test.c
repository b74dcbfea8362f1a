/* The statistics of `tscreport diff`, on simulated runs. */
#include "support/random.h"
#include "support/unit.h"
#include "views/diff/metric.h"
#include "views/diff/student.h"
#include <math.h>

#define TRIALS 400
#define MOST_RUNS 10
#define DURATION 1000.0
/* Ten such runs differ by about 7% from the quickest to the slowest. */
#define NOISE 0.023

struct experiment {
	size_t runs[SIDE_COUNT];
	size_t functions; /* The first has half of the time, and is the one that changes. */
	double slowdown;
	double noise;
	double disturbed_share; /* of the runs, which take up to half as long again */
};

static struct change judge(const struct experiment *experiment, size_t function,
			   struct random *random)
{
	struct observation runs[SIDE_COUNT][MOST_RUNS];
	observation_array sides[SIDE_COUNT];
	double others = (double)experiment->functions - 1;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		sides[side] = (observation_array){ runs[side], experiment->runs[side], MOST_RUNS };
		for (size_t i = 0; i < experiment->runs[side]; i++) {
			double value = DURATION * exp(experiment->noise * random_normal(random));

			if (random_fraction(random) < experiment->disturbed_share)
				value *= 1 + random_fraction(random) / 2;
			if (side == SIDE_NEW && !function)
				value *= 1 + experiment->slowdown;
			runs[side][i] = (struct observation){ value, .resolution = 2,
							      .steady = value, .bias = 0.005 };
		}
	}
	double share = others == 0 ? 1 : function ? 0.5 / others : 0.5;

	return change_judge(sides, change_risk(share, experiment->functions) / USUAL_METRIC_COUNT);
}

static double false_alarm_rate(struct experiment experiment, int trials)
{
	struct random random = random_seeded(1);
	double alarms = 0;

	for (int trial = 0; trial < trials; trial++) {
		bool is_raised = false;

		/* At worst, the figures that are compared by default vary independently. */
		for (size_t i = 0; i < experiment.functions * USUAL_METRIC_COUNT; i++)
			is_raised |= judge(&experiment, i / USUAL_METRIC_COUNT, &random).verdict <=
				     VERDICT_FASTER;
		alarms += is_raised;
	}
	return alarms / trials;
}

static double rate_of(enum verdict verdict, struct experiment experiment)
{
	struct random random = random_seeded(2);
	double count = 0;

	for (int trial = 0; trial < TRIALS; trial++)
		count += judge(&experiment, 0, &random).verdict == verdict;
	return count / TRIALS;
}

static void critical_values_match_the_tables(void **state)
{
	static const struct {
		double risk;
		size_t freedom;
		double value;
	} known[] = {
		{ 0.05, 1, 12.706 }, { 0.05, 2, 4.303 }, { 0.05, 5, 2.571 },   { 0.05, 8, 2.306 },
		{ 0.001, 8, 5.041 }, { 0.01, 7, 3.499 }, { 0.05, 120, 1.980 }, { 0.05, 0, 1.960 },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(known); i++)
		assert_float_equal(student_critical_value(known[i].risk, known[i].freedom),
				   known[i].value, 0.001);
}

static void false_alarms_are_rarer_than_1_in_20(void **state)
{
	static const size_t sizes[][SIDE_COUNT] = {
		{ 1, 1 }, { 2, 2 }, { 3, 3 }, { 5, 5 }, { 10, 3 }
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		assert_true(
			false_alarm_rate(
				(struct experiment){ { sizes[i][0], sizes[i][1] }, 1, 0, NOISE, 0 },
				10 * TRIALS) < 0.05);
	assert_true(false_alarm_rate((struct experiment){ { 5, 5 }, 1, 0, NOISE, 0.2 },
				     10 * TRIALS) < 0.05);
}

static void many_functions_raise_no_more_alarms(void **state)
{
	(void)state;
	assert_true(false_alarm_rate((struct experiment){ { 5, 5 }, 100, 0, NOISE, 0 },
				     2 * TRIALS) < 0.05);
}

static void five_runs_a_side_catch_10_percent(void **state)
{
	(void)state;
	assert_true(rate_of(VERDICT_SLOWER, (struct experiment){ { 5, 5 }, 1, 0.1, NOISE, 0 }) >
		    0.97);
	assert_true(rate_of(VERDICT_SLOWER, (struct experiment){ { 5, 5 }, 1000, 0.1, NOISE, 0 }) >
		    0.95);
	assert_true(rate_of(VERDICT_FASTER, (struct experiment){ { 5, 5 }, 1, -0.1, NOISE, 0 }) >
		    0.97);
}

static void only_quiet_runs_are_called_the_same(void **state)
{
	(void)state;
	assert_true(rate_of(VERDICT_SAME, (struct experiment){ { 5, 5 }, 1, 0, 0.01, 0 }) > 0.95);
	assert_true(rate_of(VERDICT_SAME, (struct experiment){ { 5, 5 }, 1, 0, 0.2, 0 }) < 0.02);
	assert_true(rate_of(VERDICT_SAME, (struct experiment){ { 1, 1 }, 1, 0, 0, 0 }) == 0);
}

static void one_run_a_side_shows_only_a_gross_change(void **state)
{
	(void)state;
	assert_true(rate_of(VERDICT_SLOWER, (struct experiment){ { 1, 1 }, 1, 0.1, NOISE, 0 }) ==
		    0);
	assert_true(rate_of(VERDICT_SLOWER, (struct experiment){ { 1, 1 }, 1, 0.7, NOISE, 0 }) >
		    0.99);
}

static void a_side_below_its_resolution_is_marked(void **state)
{
	(void)state;
	struct observation runs[SIDE_COUNT] = { { 1, .resolution = 2 }, { 8, .resolution = 2 } };
	const observation_array sides[SIDE_COUNT] = { { &runs[0], 1, 1 }, { &runs[1], 1, 1 } };
	struct change change = change_judge(sides, CHANGE_RISK);

	assert_true(change.is_unresolved[SIDE_BASE]);
	assert_false(change.is_unresolved[SIDE_NEW]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_match_the_tables),
		cmocka_unit_test(false_alarms_are_rarer_than_1_in_20),
		cmocka_unit_test(many_functions_raise_no_more_alarms),
		cmocka_unit_test(five_runs_a_side_catch_10_percent),
		cmocka_unit_test(only_quiet_runs_are_called_the_same),
		cmocka_unit_test(one_run_a_side_shows_only_a_gross_change),
		cmocka_unit_test(a_side_below_its_resolution_is_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
