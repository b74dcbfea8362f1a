#include "shared/cpu/clock_choice.h"
#include "support/random.h"
#include "support/unit.h"
#include <tscprof.h>

#define TRIALS 200

static bool trusts(const char *clocksource, bool is_invariant)
{
	return clock_judge((struct clock_facts){ clocksource, is_invariant }).trusts_counter;
}

static void counter_that_keeps_the_time_is_trusted(void **state)
{
	(void)state;
	assert_true(trusts("tsc", false));
	assert_true(trusts("arch_sys_counter", true));
	assert_true(trusts("kvm-clock", false));
	assert_true(trusts("hyperv_clocksource_tsc_page", false));
}

static void counter_that_the_kernel_rejected_is_not(void **state)
{
	(void)state;
	assert_false(trusts("hpet", true));
	assert_false(trusts("acpi_pm", true));
	assert_false(trusts("jiffies", true));
}

static void cpu_decides_where_the_kernel_says_nothing(void **state)
{
	(void)state;
	assert_true(trusts("", true));
	assert_false(trusts("", false));
	assert_false(trusts("novel", false));
}

static struct {
	uint64_t time;
	uint64_t step;
	uint64_t last;
	struct random random;
} mock;

/* Like Zen's counter, it adds 1 when read twice within a step. Some readings are interrupted. */
static uint64_t read_mock(void)
{
	mock.time += 20 + random_below(&mock.random, 300);
	if (!random_below(&mock.random, 100))
		mock.time += 100000;

	uint64_t ticks = mock.time - mock.time % mock.step;

	return mock.last = ticks > mock.last ? ticks : mock.last + 1;
}

static void step_is_found(void **state)
{
	static const uint64_t steps[] = { 1, 2, 10, 26, 36, 40 };

	(void)state;
	mock.random = random_seeded(1);
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		int right = 0;

		mock.step = steps[i];
		for (int trial = 0; trial < TRIALS; trial++)
			right += tscprof_step_(read_mock) == steps[i];
		assert_in_range(right, TRIALS * 95 / 100, TRIALS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counter_that_keeps_the_time_is_trusted),
		cmocka_unit_test(counter_that_the_kernel_rejected_is_not),
		cmocka_unit_test(cpu_decides_where_the_kernel_says_nothing),
		cmocka_unit_test(step_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
