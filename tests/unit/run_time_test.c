/* How much of a run was the profiler's, and what shares are taken of. */
#include "base/now.h"
#include "export/export.h"
#include "shared/text/text.h"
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

static const struct run *only_run(void)
{
	return &profile->runs.items[0];
}

static uint64_t ns_of(uint64_t ticks)
{
	LOAD(.unit = UNIT_TICKS);
	return (uint64_t)((double)ticks / only_run()->clock.ticks_per_ns.value);
}

TEST(without_cpu_time_the_slowdown_is_a_bound)
{
	burdened_thread(1, 4000000000, 1000000000);
	LOAD(.unit = UNIT_TICKS);

	AUTO_FREE char *line = summary_clock_line(profile);

	assert_true(only_run()->slowdown_is_bound);
	assert_non_null(strstr(line, "run slowed by at least 2"));
}

TEST(idle_time_does_not_hide_the_slowdown)
{
	burdened_thread(1, 100000000000, 1000000000);
	process->record->last_cpu.own_ns = ns_of(1500000000);
	process->record->last_cpu_ticks = UINT64_MAX;
	LOAD(.unit = UNIT_TICKS);
	assert_near(only_run()->slowdown, 2, 1e-3);
	assert_false(only_run()->slowdown_is_bound);
}

TEST(start_up_and_endings_count_and_waits_do_not)
{
	burdened_thread(1, 100000000000, 3000000000);
	process->record->excused_ticks = 2000000000;
	process->record->start_up_cpu_ns = ns_of(2000000000);
	process->record->other_cpu_ns = ns_of(1000000000);
	process->record->last_cpu.own_ns = ns_of(8000000000);
	process->record->last_cpu_ticks = UINT64_MAX;
	LOAD(.unit = UNIT_TICKS);
	assert_near(only_run()->slowdown, 1, 1e-3);
}

TEST(a_stale_reading_gives_a_bound_unless_a_launcher_saw_the_end)
{
	burdened_thread(1, 9000000000, 1000000000);
	process->record->last_cpu.own_ns = 1;
	LOAD(.unit = UNIT_TICKS);
	assert_near(only_run()->slowdown, 1.0 / 9, 1e-3);
	assert_true(only_run()->slowdown_is_bound);
	process->record->waited_cpu_ns = ns_of(2000000000);
	LOAD(.unit = UNIT_TICKS);
	assert_near(only_run()->slowdown, 1, 1e-3);
	assert_false(only_run()->slowdown_is_bound);
}

TEST(threads_with_one_id_are_counted_and_named_apart)
{
	const uint32_t tid = FIXTURE_PID + 1;
	uint32_t site = built_callee(process, "work");

	for (int i = 0; i < 3; i++) {
		struct built_thread *thread = built_thread_add(process, tid);

		thread->ticks = thread->record->start_ticks += 1000UL * i;
		built_call(thread, site, 100);
	}
	LOAD(.by = { { &split_by_thread }, 1 });
	assert_int_equal(row_table_count(&profile->rows), 3);
	assert_int_equal(profile->runs.items[0].tid_count, 1 + 3);

	AUTO_MAP struct map names = { 0 };

	ARRAY_EACH(thread, &profile->runs.items[0].threads) {
		AUTO_FREE char *name = export_thread_name(*thread, true);

		map_set(&names, text_hash(TEXT_HASH_SEED, name, strlen(name)), true);
	}
	assert_int_equal(names.table.count, 3);
}

static struct built_process *program_at(uint32_t pid, uint64_t start_ms, uint64_t age_ms)
{
	struct built_process *program = built_process_add(trace, pid, NULL);

	program->record->start_ticks =
		BUILT_START_TICKS + start_ms * NS_PER_MS * BUILT_TICKS_PER_NS;
	program->record->age_ns = age_ms * NS_PER_MS;
	return program;
}

TEST(a_new_holder_of_a_pid_is_no_exec)
{
	program_at(7, 100, 5)->record->ending = ENDING_NONE;
	program_at(7, 900, 5);
	program_at(8, 100, 5)->record->ending = ENDING_NONE;
	program_at(8, 900, 805);
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(profile->runs.items[0].pid_count, 1 + 2 + 1);
	assert_int_equal(profile->runs.items[0].ending.killed, 1);
}

static void spawn_at(uint32_t pid, uint64_t ms)
{
	struct trace_launch *launch =
		stream_reserve(&process->catalog, RECORD_LAUNCH, sizeof(*launch) + 1);

	launch->record.id = pid;
	launch->ticks = BUILT_START_TICKS + ms * NS_PER_MS * BUILT_TICKS_PER_NS;
	stream_publish(&process->catalog, &launch->record);
}

TEST(a_new_holder_of_a_pid_hides_no_unrecorded_program)
{
	spawn_at(7, 100);
	spawn_at(7, 200);
	program_at(7, 201, 5);
	spawn_at(8, 100);
	program_at(8, 60000, 5);
	LOAD(.unit = UNIT_TICKS);
	assert_true(profile_warns_of(profile, "2 programs were not recorded"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(a_call_that_fills_the_run_has_all_of_its_time),
		BUILT_TEST(a_waiting_thread_has_no_more_than_all_of_it),
		BUILT_TEST(a_huge_slowdown_is_only_a_bound),
		BUILT_TEST(without_cpu_time_the_slowdown_is_a_bound),
		BUILT_TEST(idle_time_does_not_hide_the_slowdown),
		BUILT_TEST(start_up_and_endings_count_and_waits_do_not),
		BUILT_TEST(a_stale_reading_gives_a_bound_unless_a_launcher_saw_the_end),
		BUILT_TEST(threads_with_one_id_are_counted_and_named_apart),
		BUILT_TEST(a_new_holder_of_a_pid_is_no_exec),
		BUILT_TEST(a_new_holder_of_a_pid_hides_no_unrecorded_program),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
