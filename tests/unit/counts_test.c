/* What a profile makes of readings such as a PMU would give. */
#include "profile/counts.h"
#include "support/built_fixture.h"
#include <errno.h>

#define INNER 10
#define OUTER 30

static void add_counter(struct built_trace *trace, const char *name, int error)
{
	struct trace_header *header = trace->header;

	if (!header->counters)
		header->counters = trace->store.allocate(
			&trace->store, TRACE_MAX_COUNTERS * sizeof(struct trace_counter));

	struct trace_counter *list = store_at(&trace->store, header->counters);
	struct trace_counter *counter = &list[header->counter_count++];

	*counter = (struct trace_counter){
		.error = error,
		.inner_count_q16 = { INNER << TRACE_FRACTION_BITS },
		.outer_count_q16 = OUTER << TRACE_FRACTION_BITS,
		.rounds = 1,
	};
	snprintf(counter->name, sizeof(counter->name), "%s", name);
	if (!error)
		header->reading_count = 2;
}

static void note(struct built_thread *thread, uint64_t count, uint64_t idle_ns)
{
	built_event(thread, event_note(NOTE_COUNTER, count));
	built_event(thread, event_note(NOTE_COUNTER + 1, idle_ns));
}

static void counted_call(struct built_thread *thread, uint32_t site, uint64_t ticks, uint64_t count,
			 uint64_t idle_ns)
{
	note(thread, 0, 0);
	built_enter(thread, site);
	thread->ticks += ticks;
	note(thread, count + INNER, idle_ns);
	built_exit(thread, site);
}

TEST(nested_probes_and_recursion_count_once)
{
	add_counter(trace, "instructions", 0);

	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = built_thread_add(process, 1);

	note(thread, 0, 0);
	built_enter(thread, site);
	counted_call(thread, site, 50, 100, 0);
	note(thread, 400 + 100 + OUTER + INNER, 0);
	built_exit(thread, site);

	LOAD(.unit = UNIT_TICKS);
	assert_exactly(counts_total(figures_of("f"), 0), 500);
	assert_exactly(counts_per_call(figures_of("f"), 0), 300);
	LOAD(.unit = UNIT_TICKS, .is_raw = true);
	assert_exactly(counts_total(figures_of("f"), 0), 500 + OUTER + INNER);
}

TEST(multiplexed_calls_are_set_aside_and_keep_their_estimate)
{
	add_counter(trace, "cycles", 0);

	uint32_t site = built_callee(process, "f");
	uint32_t unlucky = built_callee(process, "unlucky");
	struct built_thread *thread = built_thread_add(process, 1);

	counted_call(thread, site, 100000, 700, 0);
	counted_call(thread, site, 1000, 5, 1);
	counted_call(thread, unlucky, 1000, 5, 1);

	LOAD(.unit = UNIT_CYCLES);
	assert_exactly(counts_total(figures_of("f"), 0), 700);
	assert_true(isnan(counts_total(figures_of("unlucky"), 0)));
	assert_exactly(statistics_of("f")->total, 700 + 1000 * BUILT_CYCLES_PER_TICK);
	assert_exactly(statistics_of("f")->max, 100000 * BUILT_CYCLES_PER_TICK);
	assert_true(profile_warns_of(profile, "2 calls set aside"));
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("f")->total, 101000);
}

TEST(time_off_the_cpu_is_that_of_the_counted_calls)
{
	add_counter(trace, "task-clock", 0);

	uint32_t sleeper = built_callee(process, "sleeper");
	uint32_t busy = built_callee(process, "busy");
	struct built_thread *thread = built_thread_add(process, 1);

	counted_call(thread, sleeper, 5000ULL * BUILT_TICKS_PER_NS, 200, 0);
	counted_call(thread, sleeper, 999999, 1, 1);
	counted_call(thread, busy, 5000ULL * BUILT_TICKS_PER_NS, 4999, 0);

	LOAD(.unit = UNIT_CYCLES);

	int off_cpu = counts_find_event(&profile->registry, EVENT_OFF_CPU);

	assert_exactly(counts_total(figures_of("sleeper"), off_cpu), 4800);
	assert_false(counts_cannot_resolve(figures_of("sleeper"), off_cpu));
	assert_exactly(counts_total(figures_of("busy"), off_cpu), 0);
	assert_true(counts_cannot_resolve(figures_of("busy"), off_cpu));
}

TEST(each_missing_event_has_its_remedy)
{
	trace->header->perf_event_paranoid = 3;
	add_counter(trace, "topdown", COUNTER_UNKNOWN_CPU);
	add_counter(trace, "cycles", EACCES);
	add_counter(trace, "instructions", EACCES);
	add_counter(trace, "r1", COUNTER_GROUP_FULL);
	add_counter(trace, "bus-cycles", ENOENT);
	built_call(built_thread_add(process, 1), built_callee(process, "f"), 100);

	LOAD(.unit = UNIT_CYCLES);
	assert_int_equal(profile->registry.event_count, 0);
	assert_exactly(statistics_of("f")->total, 100 * BUILT_CYCLES_PER_TICK);
	assert_true(profile_warns_of(profile, "topdown not counted: no top-down events are known"));
	assert_true(profile_warns_of(profile, "cycles, instructions not counted: permission"));
	assert_true(profile_warns_of(profile, "perf_event_paranoid is 3; lower it"));
	assert_true(
		profile_warns_of(profile, "r1 not counted: the CPU cannot count that together"));
	assert_true(profile_warns_of(profile, "bus-cycles not counted: this CPU or kernel has no"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(nested_probes_and_recursion_count_once),
		BUILT_TEST(multiplexed_calls_are_set_aside_and_keep_their_estimate),
		BUILT_TEST(time_off_the_cpu_is_that_of_the_counted_calls),
		BUILT_TEST(each_missing_event_has_its_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
