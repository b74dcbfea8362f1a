/* Totals where some calls have no time: they never returned, or sampling skipped them. */
#include "support/built_fixture.h"

#define PERIOD 10

struct sampled_sites {
	uint32_t timed;
	uint32_t skipped;
};

/* As format 1 has it: the skipped calls are events too, at a site of their own. */
static struct sampled_sites sampled_callee(const char *name)
{
	uint32_t function = built_function(process, name)->record.id;
	struct sampled_sites sites = { .timed = built_site(process, function, 8, 0)->record.id };

	sites.skipped = built_site(process, function, 8, PROBE_SKIPPED)->record.id;
	trace->header->version = 1;
	trace->header->sample_period = PERIOD;
	return sites;
}

static uint32_t site_for(struct sampled_sites sites, int call)
{
	return call % PERIOD == PERIOD - 1 ? sites.timed : sites.skipped;
}

/* Each of the nested calls spends 100 ticks in a leaf. */
static void nest(struct built_thread *thread, const uint32_t *sites, int depth, uint32_t leaf)
{
	for (int i = 0; i < depth; i++) {
		built_enter(thread, sites[i]);
		built_call(thread, leaf, 100);
	}
	while (depth--)
		built_exit(thread, sites[depth]);
}

TEST(a_recursion_counts_once_below_calls_that_never_return)
{
	uint32_t walk = built_callee(process, "walk");
	uint32_t leaf = built_callee(process, "leaf");
	struct built_thread *thread = built_thread_add(process, 1);

	built_enter(thread, walk);
	for (int i = 0; i < 50; i++)
		nest(thread, (uint32_t[]){ walk, walk, walk }, 3, leaf);
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("walk")->total, 50 * 300);

	built_enter(thread, walk);
	for (int i = 0; i < 50; i++)
		nest(thread, (uint32_t[]){ walk, walk, walk }, 3, leaf);
	LOAD(.unit = UNIT_TICKS);
	assert_near(statistics_of("walk")->total, 100 * 300, 100 * 300 / 5.0);
}

TEST(so_does_a_mutual_recursion)
{
	uint32_t ping = built_callee(process, "ping");
	uint32_t pong = built_callee(process, "pong");
	uint32_t leaf = built_callee(process, "leaf");
	struct built_thread *thread = built_thread_add(process, 1);

	built_enter(thread, ping);
	built_enter(thread, pong);
	for (int i = 0; i < 50; i++)
		nest(thread, (uint32_t[]){ ping, pong, ping, pong }, 4, leaf);
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("ping")->total, 50 * 400);
	assert_near(statistics_of("pong")->total, 50 * 300, 50 * 300 / 5.0);
}

TEST(a_sampled_catcher_has_the_throwers_children)
{
	struct sampled_sites catcher = sampled_callee("catcher");
	uint32_t thrower = built_callee(process, "thrower");
	uint32_t leaf = built_callee(process, "leaf");
	struct built_thread *thread = built_thread_add(process, 1);

	for (int i = 0; i < 100; i++) {
		built_enter(thread, site_for(catcher, i));

		uint64_t stack_pointer = thread->stack_pointer;

		built_enter(thread, thrower);
		built_call(thread, leaf, 70);
		thread->ticks += 30;
		thread->stack_pointer = stack_pointer;
		built_exit(thread, site_for(catcher, i));
	}
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("catcher")->total, 100 * 100);
	assert_exactly(statistics_of("catcher")->self, 100 * 30);
}

/* A thousand calls take 100 ticks each, except that one of the timed ones stalls. */
static void load_with_stall(uint64_t stall_ticks, uint64_t idle_ticks)
{
	struct sampled_sites sites = sampled_callee("f");
	struct built_thread *thread = built_thread_add(process, 1);

	thread->ticks += idle_ticks;
	for (int i = 0; i < 1000; i++)
		built_call(thread, site_for(sites, i), 100 + (i == PERIOD - 1 ? stall_ticks : 0));
	LOAD(.unit = UNIT_TICKS);
}

TEST(a_sampled_stall_cannot_outlast_its_thread)
{
	load_with_stall(500000, 0);
	assert_exactly(statistics_of("f")->total, 1000 * 100 + 500000);
	assert_exactly(statistics_of("f")->mean, 600);
	assert_exactly(statistics_of("f")->p999, 100);
	assert_exactly(statistics_of("f")->max, 500100);
}

TEST(nor_can_it_with_the_other_calls)
{
	load_with_stall(5000, 0);
	assert_exactly(statistics_of("f")->total, 1000 * 100 + 5000);
}

TEST(a_total_that_rests_on_one_sample_is_pointed_out)
{
	load_with_stall(50000, 1000000);
	assert_exactly(statistics_of("f")->total, 1000 * 100 + PERIOD * 50000);
	assert_true(profile_warns_of(profile, "slow samples"));
}

TEST(even_calls_are_no_cause_for_a_warning)
{
	load_with_stall(100, 0);
	assert_false(profile_warns_of(profile, "slow samples"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(a_recursion_counts_once_below_calls_that_never_return),
		BUILT_TEST(so_does_a_mutual_recursion),
		BUILT_TEST(a_sampled_catcher_has_the_throwers_children),
		BUILT_TEST(a_sampled_stall_cannot_outlast_its_thread),
		BUILT_TEST(nor_can_it_with_the_other_calls),
		BUILT_TEST(a_total_that_rests_on_one_sample_is_pointed_out),
		BUILT_TEST(even_calls_are_no_cause_for_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
