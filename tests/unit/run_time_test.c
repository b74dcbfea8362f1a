/* How much of a run was the profiler's, and what shares are taken of. */
#include "support/built_fixture.h"
#include "views/report/summary.h"

static void burdened_thread(uint32_t tid, uint64_t own_ticks, uint64_t lost_ticks)
{
	uint32_t site = built_callee(process, "work");
	struct built_thread *thread = built_thread_add(process, tid);

	built_enter(thread, site);
	built_event(thread, event_note(NOTE_OVERHEAD, lost_ticks));
	thread->ticks += own_ticks + lost_ticks;
	built_exit(thread, site);
}

TEST(a_call_that_fills_the_run_has_all_of_its_time)
{
	burdened_thread(1, 4000000000, 6000000000);
	LOAD(.unit = UNIT_TICKS);
	assert_near(statistics_of("work")->total / profile->active_time, 1, 1e-3);
	assert_near(profile->runs.items[0].slowdown, 1.5, 1e-3);
	LOAD(.unit = UNIT_TICKS, .is_raw = true);
	assert_near(statistics_of("work")->total / profile->active_time, 1, 1e-3);
}

TEST(a_waiting_thread_has_no_more_than_all_of_it)
{
	burdened_thread(1, 4000000000, 6000000000);
	built_call(built_thread_add(process, 2), built_callee(process, "wait"), 10000000000);
	LOAD(.unit = UNIT_TICKS);
	assert_near(statistics_of("wait")->total / profile->active_time, 1, 1e-3);
}

TEST(a_huge_slowdown_is_only_a_bound)
{
	burdened_thread(1, 1000, 10000000000);
	LOAD(.unit = UNIT_TICKS);

	AUTO_FREE char *line = summary_clock_line(profile);

	assert_non_null(strstr(line, "run slowed 10 times or more"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(a_call_that_fills_the_run_has_all_of_its_time),
		BUILT_TEST(a_waiting_thread_has_no_more_than_all_of_it),
		BUILT_TEST(a_huge_slowdown_is_only_a_bound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
