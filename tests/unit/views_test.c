/* The figures behind tree, hist, top and diff, on traces of exactly known content. */
#include "base/words.h"
#include "support/built_fixture.h"
#include "support/random.h"
#include "views/diff/comparison.h"
#include "views/hist/buckets.h"
#include "views/tree/branch.h"

#define RUNS 5

static void describe_branch(void *text, const struct branch *branch)
{
	words_append(text, "%zu:%s=%g ", branch->depth, branch->name,
		     branch->total / BUILT_CYCLES_PER_TICK);
}

static void assert_walk(bool is_bottom_up, const char *expected)
{
	AUTO_FREE char *text = NULL;

	branches_walk(profile, &(struct branch_walk){ .is_bottom_up = is_bottom_up,
						      .visit = describe_branch,
						      .context = &text });
	assert_string_equal(text, expected);
}

TEST(recursion_counts_once_in_either_direction)
{
	uint32_t f = built_callee(process, "f");
	uint32_t g = built_callee(process, "g");
	struct built_thread *thread = built_thread_add(process, FIXTURE_PID);

	built_enter(thread, f);
	thread->ticks += 100;
	built_enter(thread, g);
	thread->ticks += 20;
	built_call(thread, f, 3);
	built_exit(thread, g);
	built_exit(thread, f);
	LOAD(.wants_tree = true);
	assert_walk(false, "0:f=123 1:g=23 2:f=3 ");
	assert_walk(true, "0:f=123 1:g=3 2:f=3 0:g=23 1:f=23 ");
}

TEST(each_call_lies_in_its_bucket)
{
	struct random random = random_seeded(1);

	for (int round = 0; round < 200; round++) {
		AUTO_ARRAY bucket_array buckets = { 0 };
		struct figures figures = { .clock_step = (double)random_below(&random, 50) };
		double durations[40];
		size_t limit = 1 + random_below(&random, 30);

		for (size_t i = 0; i < COUNT_OF(durations); i++) {
			/* Far enough apart for each to have a bin of its own. */
			double duration = durations[i] =
				floor(pow(1.1, (double)random_below(&random, 2 + round)));

			histogram_add(&figures.histogram,
				      (struct bin){ 1, duration, duration, duration, 0 }, 0);
		}
		histogram_finish(&figures.histogram);
		buckets_fill(&buckets, &figures, limit);
		assert_true(buckets.count <= limit ||
			    buckets.count <= 2 + log10(pow(1.1, 2 + round)));

		double calls = 0;

		ARRAY_EACH(bucket, &buckets) {
			size_t inside = 0;

			for (size_t i = 0; i < COUNT_OF(durations); i++)
				inside += durations[i] >= bucket->from && durations[i] < bucket->to;
			assert_exactly(bucket->calls, inside);
			assert_true(bucket->to - bucket->from >= figures.clock_step);
			calls += bucket->calls;
		}
		assert_exactly(calls, figures.histogram.calls);
		figures_deinit(&figures);
	}
}

static void call_often(struct built_thread *thread, uint32_t site, int calls, uint64_t ticks)
{
	while (calls--)
		built_call(thread, site, ticks);
}

/* A thousand calls a run, of which five take `tail_ticks`. */
static const struct compared_function *compare(struct comparison *comparison,
					       const uint64_t tail_ticks[SIDE_COUNT])
{
	struct built_trace *runs[SIDE_COUNT * RUNS];

	*comparison = (struct comparison){ .metrics = metrics, .metric_count = USUAL_METRIC_COUNT };
	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		runs[i] = built_trace_create();
		runs[i]->header->run_id = i + 1;

		struct built_process *owner = built_process_add(runs[i], FIXTURE_PID, NULL);
		uint32_t site = built_callee(owner, "f");
		struct built_thread *thread = built_thread_add(owner, FIXTURE_PID);

		call_often(thread, site, 995, 1000 + i);
		call_often(thread, site, 5, tail_ticks[i % SIDE_COUNT]);
		ARRAY_ADD(&comparison->paths[i % SIDE_COUNT], built_trace_save(runs[i]));
	}
	assert_null(comparison_run(comparison));
	for (size_t i = 0; i < COUNT_OF(runs); i++)
		built_trace_destroy(runs[i]);
	return comparison->functions.items.items[0];
}

TEST(a_slower_tail_is_not_trimmed_away)
{
	struct comparison comparison;

	assert_int_equal(compare(&comparison, (uint64_t[]){ 2000, 2000 })->change.verdict,
			 VERDICT_SAME);
	comparison_deinit(&comparison);

	const struct compared_function *function =
		compare(&comparison, (uint64_t[]){ 2000, 200000 });

	assert_int_equal(function->change.verdict, VERDICT_SLOWER);
	assert_string_equal(function->metric->name, "mean");
	comparison_deinit(&comparison);
}

/* One run a side. `cpu_ns` includes `profiler_ns`. */
static enum verdict judge_cpu_time(const uint64_t cpu_ns[SIDE_COUNT],
				   const uint64_t profiler_ns[SIDE_COUNT])
{
	CLEANUP(comparison_deinit)
	struct comparison comparison = { .metrics = metrics,
					 .metric_count = USUAL_METRIC_COUNT,
					 .judges_totals = true };
	struct built_trace *runs[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		runs[side] = built_trace_create();

		struct trace_process *record =
			built_process_add(runs[side], FIXTURE_PID, NULL)->record;

		record->last_cpu.own_ns = record->waited_cpu_ns = cpu_ns[side];
		record->other_cpu_ns = profiler_ns[side];
		ARRAY_ADD(&comparison.paths[side], built_trace_save(runs[side]));
	}
	assert_null(comparison_run(&comparison));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		built_trace_destroy(runs[side]);
	return comparison.program.changes[PROGRAM_CPU_TIME].verdict;
}

TEST(a_wait_inside_the_profiler_is_no_change_of_cpu_time)
{
	const uint64_t waited[] = { 60000000, 15000000 };

	assert_int_equal(judge_cpu_time((uint64_t[]){ 70000000, 70000000 }, waited),
			 VERDICT_INCONCLUSIVE);
	assert_int_equal(judge_cpu_time((uint64_t[]){ 70000000, 700000000 }, waited),
			 VERDICT_SLOWER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(recursion_counts_once_in_either_direction),
		BUILT_TEST(each_call_lies_in_its_bucket),
		BUILT_TEST(a_slower_tail_is_not_trimmed_away),
		BUILT_TEST(a_wait_inside_the_profiler_is_no_change_of_cpu_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
