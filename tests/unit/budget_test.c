#include "annotate/sampler/budget.h"
#include "support/unit.h"

#define PERIOD_NS (10 * 1000 * 1000)

static uint64_t charge(struct budget *budget, uint64_t records)
{
	return budget_charge(budget, (struct budget_period){ .wall_ns = PERIOD_NS,
							     .sampled_ns = PERIOD_NS,
							     .records = records });
}

static void a_calm_program_is_never_left(void **state)
{
	struct budget budget = { 0 };

	(void)state;
	for (int i = 0; i < 1000; i++)
		assert_int_equal(charge(&budget, i % 100 ? 10 : 200), 0);
}

static void calm_saves_nothing_up_for_a_storm(void **state)
{
	struct budget budget = { 0 };

	(void)state;
	for (int i = 0; i < 1000; i++)
		charge(&budget, 0);
	assert_in_range(charge(&budget, 1000), PERIOD_NS, BUDGET_LONGEST_REST_NS - 1);
	assert_int_equal(charge(&budget, 1000000), BUDGET_LONGEST_REST_NS);
}

static void attaching_to_many_calm_threads_is_not_repeated(void **state)
{
	struct budget budget = { 0 };

	(void)state;
	assert_int_equal(budget_charge(&budget, (struct budget_period){ .wall_ns = PERIOD_NS,
									.attached_ns = PERIOD_NS }),
			 0);
	assert_int_equal(charge(&budget, 10), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_calm_program_is_never_left),
		cmocka_unit_test(calm_saves_nothing_up_for_a_storm),
		cmocka_unit_test(attaching_to_many_calm_threads_is_not_repeated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
