#include "load/kept_calls.h"
#include "support/built_fixture.h"
#include "support/random.h"

TEST(probes_are_subtracted_unless_raw)
{
	built_trace_set_probe(trace, 10, 30);

	uint32_t parent = built_callee(process, "parent");
	uint32_t child = built_callee(process, "child");
	struct built_thread *thread = built_thread_add(process, 1);

	built_enter(thread, parent);
	thread->ticks += 500 + 10;
	for (int i = 0; i < 4; i++) {
		built_call(thread, child, 100 + 10);
		thread->ticks += 30 - 10;
	}
	built_exit(thread, parent);

	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("child")->mean, 100);
	assert_exactly(statistics_of("parent")->total, 900);
	assert_exactly(statistics_of("parent")->self, 500);
	assert_int_equal(profile->warnings.count, 0);
	LOAD(.unit = UNIT_TICKS, .is_raw = true);
	assert_exactly(statistics_of("parent")->total, 1030);
	assert_exactly(statistics_of("parent")->self, 1030 - 440);
	LOAD(.unit = UNIT_CYCLES);
	assert_exactly(statistics_of("child")->max, 100 * BUILT_CYCLES_PER_TICK);
	LOAD(.unit = UNIT_NS);
	assert_exactly(statistics_of("child")->min, 100.0 / BUILT_TICKS_PER_NS);
}

TEST(a_coarse_clock_does_not_inflate_short_calls)
{
	built_trace_set_probe(trace, 10, 10);

	uint32_t site = built_callee(process, "tiny");
	struct built_thread *thread = built_thread_add(process, 1);

	for (int i = 0; i < 100; i++)
		built_call(thread, site, i % 2 ? 26 : 0);
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("tiny")->mean, 3);
	assert_exactly(statistics_of("tiny")->min, 0);
}

static int compare_ticks(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

TEST(quantiles_are_within_one_percent)
{
	static uint64_t ticks[20000];
	const size_t count = COUNT_OF(ticks);
	struct random random = random_seeded(1);
	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = built_thread_add(process, 1);
	double sum = 0;
	double squares = 0;

	for (size_t i = 0; i < count; i++) {
		ticks[i] = (uint64_t)exp2(random_fraction(&random) * 44);
		built_call(thread, site, ticks[i]);
		sum += (double)ticks[i];
		squares += (double)ticks[i] * (double)ticks[i];
	}
	qsort(ticks, count, sizeof(*ticks), compare_ticks);
	LOAD(.unit = UNIT_TICKS);
	for (size_t rank = 1; rank <= count; rank += 37) {
		double exact = (double)ticks[rank - 1];

		assert_near(histogram_quantile(&figures_of("f")->histogram, (double)rank / count),
			    exact, exact / 100);
	}
	assert_near(statistics_of("f")->total / sum, 1, 1e-12);
	assert_near(statistics_of("f")->stddev / sqrt(squares / count - pow(sum / count, 2)), 1,
		    1e-3);
	assert_exactly(statistics_of("f")->max, (double)ticks[count - 1]);
	assert_int_equal(profile->warnings.count, 0);
}

TEST(recursion_and_clones_count_once_in_totals)
{
	uint32_t sites[] = { built_callee(process, "walk"), built_callee(process, "walk.part.0") };
	struct built_thread *thread = built_thread_add(process, 1);

	for (int depth = 0; depth < 10; depth++, thread->ticks += 100)
		built_enter(thread, sites[depth % 2]);
	for (int depth = 10; depth--;)
		built_exit(thread, sites[depth % 2]);
	LOAD(.unit = UNIT_TICKS, .wants_tree = true);
	assert_int_equal(row_table_count(&profile->rows), 1);
	assert_int_equal(figures_of("walk")->calls, 10);
	assert_exactly(statistics_of("walk")->total, 1000);
	assert_exactly(statistics_of("walk")->self, 1000);
	assert_exactly(tree_node_at(&profile->tree, 0)->total[QUANTITY_TIME], 1000);
	assert_int_equal(profile->tree.nodes.items.count, 3);
}

TEST(calls_side_by_side_are_no_recursion)
{
	uint32_t sites[] = { built_callee(process, "a"), built_callee(process, "b"),
			     built_callee(process, "c") };
	struct built_thread *thread = built_thread_add(process, 1);

	for (int i = 0; i < 20; i++) {
		built_enter(thread, sites[i % 2]);
		built_enter(thread, sites[!(i % 2)]);
		built_call(thread, sites[2], 100);
		built_exit(thread, sites[!(i % 2)]);
		built_exit(thread, sites[i % 2]);
	}
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("a")->total, 2000);
	assert_exactly(statistics_of("b")->total, 2000);
}

TEST(sampled_calls_stand_for_skipped_ones)
{
	uint32_t outer = built_function(process, "outer")->record.id;
	uint32_t first = built_site(process, outer, 8, SITE_FIRST_CALLS)->record.id;
	uint32_t timed = built_site(process, outer, 8, 0)->record.id;
	uint32_t skipped = built_site(process, outer, 8, PROBE_SKIPPED)->record.id;
	uint32_t elsewhere = built_site(process, outer, 16, PROBE_SKIPPED)->record.id;
	uint32_t inner = built_callee(process, "inner");
	struct built_thread *thread = built_thread_add(process, 1);

	trace->header->version = 1;
	trace->header->sample_period = 10;
	built_call(thread, first, 50000);
	for (int i = 0; i < 1000; i++) {
		built_enter(thread, i % 10 ? skipped : timed);
		built_call(thread, inner, 40);
		thread->ticks += 60;
		built_exit(thread, i % 10 ? skipped : timed);
	}
	built_call(thread, elsewhere, 100);
	/* Estimates must fit in the thread's life, which ends at its last stamp. */
	built_call(thread, built_callee(process, "last"), 1000);
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(figures_of("outer")->calls, 1002);
	assert_int_equal(figures_of("outer")->timed, 101);
	assert_true(figures_of("outer")->is_estimate);
	assert_false(figures_of("inner")->is_estimate);
	assert_exactly(statistics_of("outer")->total, 50000 + 1001 * 100);
	assert_exactly(statistics_of("outer")->self, 50000 + 1001 * 100 - 1000 * 40);
	assert_exactly(statistics_of("outer")->p999, 100);
}

TEST(a_call_may_return_on_another_thread)
{
	uint32_t site = built_callee(process, "yield");
	struct built_thread *threads[] = { built_thread_add(process, 1),
					   built_thread_add(process, 2) };

	/* One fiber, which changes threads within each call. */
	for (int i = 0; i < 6; i++) {
		struct built_thread *from = threads[i % 2];
		struct built_thread *to = threads[!(i % 2)];

		built_enter(from, site);
		to->stack_pointer = from->stack_pointer;
		to->ticks =
			from->ticks + (i % 3 ? 0 : 700); /* A coarse clock gives equal stamps. */
		built_exit(to, site);
	}
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(figures_of("yield")->calls, 6);
	assert_int_equal(figures_of("yield")->timed, 6);
	assert_exactly(statistics_of("yield")->max, 700);
}

TEST(an_exit_on_another_thread_ends_a_whole_chain_of_tail_calls)
{
	uint32_t base = built_callee(process, "jumper");
	struct trace_site *tail =
		built_site(process, built_function(process, "target")->record.id, 8, SITE_TAIL);
	struct built_thread *from = built_thread_add(process, 1);
	struct built_thread *to = built_thread_add(process, 2);

	tail->base_site = base;
	built_enter(from, base);
	built_event(from, (struct trace_event){
				  event_tag(from->stack_pointer, tail->record.id, EVENT_TAIL),
				  from->ticks + 100 });
	to->stack_pointer = from->stack_pointer;
	to->ticks += 700;
	built_exit(to, base);
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("jumper")->total, 700);
	assert_exactly(statistics_of("target")->total, 600);
	assert_int_equal(profile->calls, 2);
}

TEST(forked_children_share_the_catalog_but_not_its_counts)
{
	struct trace_definition *function = built_function(process, "f");
	uint32_t site = built_site(process, function->record.id, 8, 0)->record.id;
	struct built_process *child = built_process_add(trace, 101, process);

	function->unlogged_calls = 5;
	built_call(built_thread_add(built_process_add(trace, 102, child), 102), site, 10);
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(figures_of("f")->calls, 6);
	assert_int_equal(profile->runs.items->pid_count, 3);
	assert_true(profile_warns_of(profile, "5 calls counted but not timed"));
}

static uint32_t callee_with_value(const char *name)
{
	struct trace_definition *function = built_function(process, name);

	function->value_source = 1;
	return built_site(process, function->record.id, 8, 0)->record.id;
}

TEST(values_are_grouped_only_when_there_are_many)
{
	uint32_t few = callee_with_value("few");
	uint32_t many = callee_with_value("many");
	struct built_thread *thread = built_thread_add(process, 1);

	for (uint64_t i = 0; i < 1024; i++) {
		built_event(thread, event_note(NOTE_VALUE, 100 + i % 3));
		built_call(thread, few, 10);
		built_event(thread, event_note(NOTE_VALUE, i));
		built_call(thread, many, 3 * i);
	}
	LOAD(.unit = UNIT_TICKS, .by = { { &split_by_value }, 1 });
	assert_int_equal(row_table_count(&profile->rows), 3 + 11);
	for (size_t i = 0; i < row_table_count(&profile->rows); i++) {
		const struct row *row = row_table_at(&profile->rows, i);

		if (strcmp(row->function->name, "many") != 0)
			continue;
		assert_int_equal(row->figures.calls,
				 row->parts.of[0].number ? row->parts.of[0].number : 1);
		assert_exactly(row->statistics.total, 3 * row->figures.values.sum);
	}
}

TEST(counter_readings_lose_the_probes_share)
{
	struct trace_header *header = trace->header;

	header->counter_count = 1;
	header->reading_count = 2;
	header->counters = trace->store.allocate(&trace->store, sizeof(struct trace_counter));
	*(struct trace_counter *)store_at(&trace->store, header->counters) =
		(struct trace_counter){ .name = "instructions",
					.inner_count_q16 = { 7 << TRACE_FRACTION_BITS } };

	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = built_thread_add(process, 1);

	for (uint64_t event = 0; event < 6; event++) {
		built_event(thread, event_note(NOTE_COUNTER, 107 * event));
		built_event(thread, event_note(NOTE_COUNTER + 1, event == 5));
		(event % 2 ? built_exit : built_enter)(thread, site);
	}
	LOAD(.unit = UNIT_TICKS);
	assert_string_equal(profile->registry.events[0], "instructions");
	assert_int_equal(figures_of("f")->counters->set_aside_calls, 1);
	assert_exactly(figures_of("f")->counters->events[0].sum, 200);
}

TEST(the_slowest_calls_know_what_enclosed_them)
{
	uint32_t inner = built_callee(process, "inner");
	uint32_t outer = built_callee(process, "outer");
	struct built_thread *thread = built_thread_add(process, 1);

	for (uint64_t i = 0; i < 5000; i++)
		built_call(thread, inner, i % 100);
	/* This one takes over a record that is older than its path. */
	built_enter(thread, outer);
	built_call(thread, inner, 9000);
	built_exit(thread, outer);
	built_thread_end(thread);
	LOAD(.unit = UNIT_TICKS, .wants_slowest = true);

	const struct row *row = profile_row_named(profile, "inner");

	assert_int_equal(profile->warnings.count, 0);
	assert_int_equal(row->slowest.count, TRACE_SLOW_CALLS);
	assert_exactly(row->slowest.items[0].duration, 9000);
	assert_string_equal(row->slowest.items[0].enclosing->function->name, "outer");
	assert_exactly(row->slowest.items[TRACE_SLOW_CALLS - 1].duration, 99);
}

static bool add_duration(void *sum, const struct call *call)
{
	*(double *)sum += call->duration;
	return true;
}

TEST(kept_calls_agree_with_the_statistics)
{
	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = built_thread_add(process, 1);
	struct call_span span;
	double sum = 0;

	trace->header->flags = RUN_KEEP_ALL;
	for (uint64_t i = 0; i < 10000; i++)
		built_call(thread, site, i);
	LOAD(.unit = UNIT_NS);
	assert_null(profile_visit_calls(
		profile, &(struct call_visitor){ .call = add_duration, .context = &sum }, &span));
	assert_int_equal(span.calls, 10000);
	assert_exactly(sum, statistics_of("f")->total);
	assert_exactly(span.last_ns - span.first_ns, sum);
}

#define STACKS 12
#define STACK_SPACING 0x10000

static void shuffle_stacks(struct random *random, uint64_t stacks[STACKS])
{
	for (size_t i = 0; i < STACKS; i++) {
		size_t other = random_below(random, i + 1);

		stacks[i] = i == other ? 0 : stacks[other];
		stacks[other] = (i + 1) * STACK_SPACING;
	}
}

TEST(a_recursion_counts_once_wherever_its_stacks_lie)
{
	const int rounds = 200;
	uint32_t descend = built_callee(process, "descend");
	uint32_t helper = built_callee(process, "helper");
	struct built_thread *thread = built_thread_add(process, 1);
	struct random random = random_seeded(1);
	uint64_t stacks[STACKS];

	for (int round = 0; round < rounds; round++) {
		shuffle_stacks(&random, stacks);
		for (size_t i = 0; i < STACKS; i++) {
			thread->stack_pointer = stacks[i];
			built_call(thread, helper, 3);
			built_enter(thread, descend);
			thread->ticks += 10;
		}
		for (size_t i = STACKS; i--;) {
			thread->stack_pointer = stacks[i] - BUILT_FRAME_BYTES;
			built_exit(thread, descend);
		}
	}
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("descend")->total, rounds * (STACKS * 13 - 3));
	assert_exactly(statistics_of("descend")->self, rounds * STACKS * 10);
}

TEST(coroutines_are_no_recursion_wherever_their_stacks_lie)
{
	const int rounds = 50;
	uint32_t body = built_callee(process, "body");
	uint32_t wait = built_callee(process, "wait");
	struct random random = random_seeded(2);
	uint64_t stacks[STACKS];

	/* A thread that is known to have coroutines treats them differently, so each is new. */
	for (int round = 0; round < rounds; round++) {
		struct built_thread *thread = built_thread_add(process, 1 + round);

		shuffle_stacks(&random, stacks);
		for (size_t i = 0; i < STACKS; i++) {
			thread->stack_pointer = stacks[i];
			built_enter(thread, body);
			built_enter(thread, wait);
			thread->ticks += 10;
		}
		for (size_t i = 0; i < STACKS; i++) {
			thread->stack_pointer = stacks[i] - 2UL * BUILT_FRAME_BYTES;
			built_exit(thread, wait);
			thread->ticks += 10;
			built_exit(thread, body);
		}
	}
	LOAD(.unit = UNIT_TICKS);
	assert_exactly(statistics_of("wait")->total, rounds * STACKS * STACKS * 10);
	assert_exactly(statistics_of("body")->total, rounds * STACKS * (STACKS + 1) * 10);
	assert_exactly(statistics_of("body")->self, rounds * STACKS * 10);
}

TEST(a_jump_out_of_a_higher_stack_abandons_the_calls_on_both)
{
	uint32_t failing = built_callee(process, "failing");
	uint32_t handler = built_callee(process, "handler");
	uint32_t later = built_callee(process, "later");
	struct built_thread *thread = built_thread_add(process, 1);
	uint64_t own_stack = thread->stack_pointer;

	built_enter(thread, failing);
	thread->stack_pointer += STACK_SPACING;
	built_enter(thread, handler);
	built_event(thread, event_note(NOTE_UNWOUND, thread->stack_pointer = own_stack));
	thread->stack_pointer -= 4UL * BUILT_FRAME_BYTES;
	built_call(thread, later, 10);
	LOAD(.wants_slowest = true);
	assert_null(profile_row_named(profile, "later")->slowest.items[0].enclosing);
}

TEST(rows_by_site_say_when_they_overlap)
{
	uint32_t function = built_function(process, "walk")->record.id;
	uint32_t outer = built_site(process, function, 0x10, 0)->record.id;
	uint32_t inner = built_site(process, function, 0x20, 0)->record.id;
	struct built_thread *thread = built_thread_add(process, 1);

	built_call(thread, outer, 100);
	built_call(thread, inner, 100);
	LOAD(.by = { { &split_by_site }, 1 });
	assert_false(profile_warns_of(profile, "call themselves"));
	built_enter(thread, outer);
	built_call(thread, inner, 1000);
	built_exit(thread, outer);
	LOAD(.by = { { &split_by_site }, 1 });
	assert_true(profile_warns_of(profile, "call themselves"));
}

TEST(moving_calls_past_the_limit_are_not_said_never_to_return)
{
	uint32_t function = built_function(process, "hop")->record.id;
	uint32_t site = built_site(process, function, 0x10, SITE_MIGRATES)->record.id;
	struct built_thread *from = built_thread_add(process, 1);
	struct built_thread *to = built_thread_add(process, 2);

	for (int i = 0; i < TRACE_MAX_LOOSE + 100; i++) {
		built_event(from, (struct trace_event){
					  event_tag(STACK_SPACING + 64UL * i, site, EVENT_ENTER),
					  ++from->ticks });
		built_event(to, (struct trace_event){
					event_tag(STACK_SPACING + 64UL * i, site, EVENT_EXIT),
					++from->ticks });
	}
	LOAD(.unit = UNIT_TICKS);
	assert_true(profile_warns_of(profile, "too many calls returned on another thread"));
	assert_false(profile_warns_of(profile, "never returned"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(probes_are_subtracted_unless_raw),
		BUILT_TEST(a_coarse_clock_does_not_inflate_short_calls),
		BUILT_TEST(quantiles_are_within_one_percent),
		BUILT_TEST(recursion_and_clones_count_once_in_totals),
		BUILT_TEST(calls_side_by_side_are_no_recursion),
		BUILT_TEST(sampled_calls_stand_for_skipped_ones),
		BUILT_TEST(a_call_may_return_on_another_thread),
		BUILT_TEST(an_exit_on_another_thread_ends_a_whole_chain_of_tail_calls),
		BUILT_TEST(forked_children_share_the_catalog_but_not_its_counts),
		BUILT_TEST(values_are_grouped_only_when_there_are_many),
		BUILT_TEST(counter_readings_lose_the_probes_share),
		BUILT_TEST(the_slowest_calls_know_what_enclosed_them),
		BUILT_TEST(kept_calls_agree_with_the_statistics),
		BUILT_TEST(a_recursion_counts_once_wherever_its_stacks_lie),
		BUILT_TEST(coroutines_are_no_recursion_wherever_their_stacks_lie),
		BUILT_TEST(a_jump_out_of_a_higher_stack_abandons_the_calls_on_both),
		BUILT_TEST(rows_by_site_say_when_they_overlap),
		BUILT_TEST(moving_calls_past_the_limit_are_not_said_never_to_return),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
