#include "profile/topdown.h"
#include "shared/cpu/topdown_events.h"
#include "support/random.h"
#include "support/unit.h"
#include <math.h>

#define TOLERANCE 1e-9

struct count {
	const char *event;
	double value;
};

static double look_up(const void *context, const char *event)
{
	for (const struct count *count = context; count->event; count++)
		if (!strcmp(count->event, event))
			return count->value;
	return NAN;
}

static void assert_shares(const struct count *counts, const double expected[SHARE_COUNT])
{
	double shares[SHARE_COUNT];

	assert_true(topdown_shares(look_up, counts, shares));
	for (int i = 0; i < SHARE_COUNT; i++)
		assert_true(isnan(expected[i]) ? isnan(shares[i])
					       : fabs(shares[i] - expected[i]) < TOLERANCE);
}

#define COUNTS(...) ((const struct count[]){ __VA_ARGS__, { 0 } })
#define ZEN(cpu)                                                                 \
	{ "topdown-" cpu "-retired", 1200 }, { "topdown-" cpu "-issued", 1440 }, \
		{ "topdown-" cpu "-front-end", 480 },                            \
	{                                                                        \
		"topdown-" cpu "-back-end", 2400                                 \
	}

static void before_ice_lake_the_back_end_is_the_rest(void **state)
{
	(void)state;
	assert_shares(COUNTS({ "cycles", 1000 }, { "topdown-skl-retired", 1600 },
			     { "topdown-skl-issued", 1800 }, { "topdown-skl-recovery", 50 },
			     { "topdown-skl-front-end", 800 }),
		      (double[]){ 0.4, 0.1, 0.2, 0.3, NAN });
}

static void since_ice_lake_bad_speculation_is_the_rest(void **state)
{
	(void)state;
	assert_shares(COUNTS({ "topdown-icl-slots", 5000 }, { "topdown-icl-retired", 2500 },
			     { "topdown-icl-front-end", 500 }, { "topdown-icl-back-end", 1250 }),
		      (double[]){ 0.5, 0.15, 0.1, 0.25, NAN });
}

static void dropped_operations_are_bad_speculation(void **state)
{
	(void)state;
	assert_shares(COUNTS({ "topdown-spr-slots", 5000 }, { "topdown-spr-retired", 2500 },
			     { "topdown-spr-front-end", 500 }, { "topdown-spr-back-end", 1250 },
			     { "topdown-spr-dropped", 100 }),
		      (double[]){ 0.5, 0.17, 0.08, 0.25, NAN });
}

static void zen_has_six_or_eight_slots_and_a_sibling(void **state)
{
	(void)state;
	assert_shares(COUNTS({ "cycles", 800 }, ZEN("zen4")),
		      (double[]){ 0.25, 0.05, 0.1, 0.5, 0.1 });
	assert_shares(COUNTS({ "cycles", 600 }, ZEN("zen5")),
		      (double[]){ 0.25, 0.05, 0.1, 0.5, 0.1 });
}

static void no_share_is_given_on_doubtful_counts(void **state)
{
	const struct count *const cases[] = {
		COUNTS(ZEN("zen4")),
		COUNTS({ "cycles", 0 }, ZEN("zen4")),
		COUNTS({ "cycles", 800 }, { "topdown-zen4-retired", 1 }),
		COUNTS({ "cycles", 800 }, ZEN("zen4"), ZEN("zen5")),
		NULL,
	};
	double shares[SHARE_COUNT];

	(void)state;
	for (const struct count *const *counts = cases; *counts; counts++) {
		assert_false(topdown_shares(look_up, *counts, shares));
		for (int i = 0; i < SHARE_COUNT; i++)
			assert_true(isnan(shares[i]));
	}
}

static void shares_of_any_counts_are_fractions_of_one(void **state)
{
	struct random random = random_seeded(3);

	(void)state;
	for (int round = 0; round < 5000; round++) {
		const struct topdown_method *method =
			&topdown_methods[round % TOPDOWN_METHOD_COUNT];
		struct count counts[TOPDOWN_ROLE_COUNT + 1] = { 0 };
		struct count *next = counts;
		double shares[SHARE_COUNT];
		double sum = 0;

		for (int role = 0; role < TOPDOWN_ROLE_COUNT; role++)
			if (method->events[role].name)
				*next++ = (struct count){ method->events[role].name,
							  1 + 1000 * random_fraction(&random) };
		assert_true(topdown_shares(look_up, counts, shares));
		for (int i = 0; i < SHARE_COUNT; i++) {
			assert_false(shares[i] < 0);
			sum += isnan(shares[i]) ? 0 : shares[i];
		}
		assert_true(fabs(sum - 1) < TOLERANCE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(before_ice_lake_the_back_end_is_the_rest),
		cmocka_unit_test(since_ice_lake_bad_speculation_is_the_rest),
		cmocka_unit_test(dropped_operations_are_bad_speculation),
		cmocka_unit_test(zen_has_six_or_eight_slots_and_a_sibling),
		cmocka_unit_test(no_share_is_given_on_doubtful_counts),
		cmocka_unit_test(shares_of_any_counts_are_fractions_of_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
