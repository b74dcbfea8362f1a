#include "base/now.h"
#include "load/load.h"
#include "support/built_fixture.h"

#define JOB_SIZE 6

static ARRAY(struct built_trace *) traces;
static name_array paths;

/* One call, of a function that every rank has, and one that this rank alone has. */
static struct trace_header *add_rank(int32_t rank, uint64_t ticks, const char *own_function)
{
	struct built_trace *built = *ARRAY_ADD(&traces, built_trace_create());
	struct built_process *only = built_process_add(built, 1, NULL);
	struct built_thread *thread = built_thread_add(only, 1);

	built->header->rank = rank;
	built->header->rank_count = JOB_SIZE;
	built->header->start_realtime_ns = 100 * NS_PER_SECOND;
	built_call(thread, built_callee(only, "MPI_Barrier"), ticks);
	built_call(thread, built_callee(only, own_function), 10);
	return built->header;
}

static void merge(enum unit unit)
{
	profile_destroy(TAKE(profile));
	for (size_t i = paths.count; i < traces.count; i++)
		ARRAY_ADD(&paths, built_trace_save(traces.items[i]));
	assert_null(profile_load(paths.items, paths.count,
				 &(struct profile_options){ .unit = unit }, &profile));
}

static int forget(void **state)
{
	(void)state;
	profile_destroy(TAKE(profile));
	ARRAY_EACH(built, &traces)
		built_trace_destroy(*built);
	ARRAY_FREE(&traces);
	ARRAY_FREE(&paths);
	return 0;
}

TEST(the_extreme_ranks_are_found)
{
	const uint64_t waits[JOB_SIZE] = { 500, 400, 100, 500, 900, 600 };

	for (int32_t rank = 0; rank < JOB_SIZE; rank++)
		add_rank(rank, waits[rank], rank == 4 ? "odd" : "usual");
	merge(UNIT_TICKS);

	const struct spread *barrier = &profile_row_named(profile, "MPI_Barrier")->spread;
	const struct spread *usual = &profile_row_named(profile, "usual")->spread;

	assert_int_equal(profile->warnings.count, 0);
	assert_int_equal(barrier->min_run, 2);
	assert_int_equal(barrier->max_run, 4);
	assert_exactly(barrier->sum, 3000);
	assert_exactly(usual->min, 0);
	assert_int_equal(usual->min_run, 4);
}

TEST(each_trace_is_converted_at_its_own_rate)
{
	add_rank(0, 2000, "f");

	struct trace_header *slower = add_rank(1, 1000, "f");

	slower->clock = TRACE_CLOCK_MONOTONIC;
	slower->start_realtime_ns += 5000;
	merge(UNIT_NS);
	assert_exactly(statistics_of("MPI_Barrier")->min, 1000);
	assert_exactly(statistics_of("MPI_Barrier")->max, 1000);
	assert_exactly(run_time_ns(&profile->runs.items[1], BUILT_START_TICKS + 7), 5007);
	merge(UNIT_TICKS);
	assert_true(profile_warns_of(profile, "different rates"));
}

TEST(missing_and_repeated_ranks_are_named)
{
	add_rank(0, 1, "f");
	add_rank(4, 1, "f");
	add_rank(4, 1, "f");
	merge(UNIT_TICKS);
	assert_true(profile_warns_of(profile, "missing ranks: 1-3, 5"));
	assert_true(profile_warns_of(profile, "duplicate ranks"));
}

TEST(a_trace_given_twice_counts_once)
{
	add_rank(0, 1, "f");
	merge(UNIT_TICKS);
	ARRAY_ADD(&paths, paths.items[0]);
	merge(UNIT_TICKS);
	assert_int_equal(profile->calls, 2);
	assert_true(profile_warns_of(profile, "duplicates"));
}

TEST(an_older_jobs_file_is_named)
{
	for (int32_t rank = 0; rank < JOB_SIZE; rank++)
		add_rank(rank, 1, "f")->start_realtime_ns -= rank == 3 ? 60 * NS_PER_SECOND : 0;
	merge(UNIT_TICKS);

	AUTO_FREE char *expected = memory_format("another job: %s", paths.items[3]);

	assert_true(profile_warns_of(profile, expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_extreme_ranks_are_found, forget),
		cmocka_unit_test_teardown(each_trace_is_converted_at_its_own_rate, forget),
		cmocka_unit_test_teardown(missing_and_repeated_ranks_are_named, forget),
		cmocka_unit_test_teardown(a_trace_given_twice_counts_once, forget),
		cmocka_unit_test_teardown(an_older_jobs_file_is_named, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
