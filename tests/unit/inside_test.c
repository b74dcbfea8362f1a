/* What the fold keeps of the calls inside each function's slowest few. */
#include "shared/fold/inside.h"
#include "shared/fold/long_calls.h"
#include "shared/fold/slowest.h"
#include "support/fold_bench.h"
#include "support/unit.h"
#include <stdlib.h>

#define STORE_BYTES (64 << 20)
#define MOST_EVENTS (1 << 20)
#define MOST_DEPTH 3000

#define LONG_TICKS 64000
#define NOTED_TICKS (LONG_TICKS / NOTED_CALLS_PER_SPAN)
#define SHORT_TICKS 20

/* Each calls a function of its own. */
enum {
	OUTER = 1,
	MIDDLE,
	WAIT,
	SHORT
};

static struct script {
	struct trace_event events[MOST_EVENTS];
	size_t count;
	uint32_t open[MOST_DEPTH];
	unsigned depth;
	uint64_t now;
} script;

static void emit(uint32_t site, unsigned kind)
{
	uint64_t stack = site == BENCH_REGION_SITE ? 0 : BENCH_OWN_STACK - 32 * script.depth;

	assert_true(script.count < MOST_EVENTS);
	script.events[script.count++] =
		(struct trace_event){ event_tag(stack, site, kind), script.now += 2 };
}

static void enter(uint32_t site)
{
	emit(site, EVENT_ENTER);
	script.open[script.depth++] = site;
}

static void leave(void)
{
	emit(script.open[--script.depth], EVENT_EXIT);
}

static void leaves(uint32_t site, uint64_t ticks, unsigned count)
{
	while (count--) {
		enter(site);
		script.now += ticks - 2;
		leave();
	}
}

static struct fold_bench *begin(void)
{
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);

	script.count = script.depth = 0;
	bench->fold.long_ticks = LONG_TICKS;
	for (unsigned i = 0; i < TRACE_RING_SEGMENTS; i++)
		bench->fold.log->segments[i] =
			bench->store.allocate(&bench->store, sizeof(struct trace_segment));
	return bench;
}

/* Through the ring, as the recorder would. */
static void play(struct fold_bench *bench)
{
	for (size_t done = 0; done < script.count; done += TRACE_SEGMENT_EVENTS) {
		struct trace_log *log = bench->fold.log;
		struct trace_segment *segment =
			store_at(&bench->store, log->segments[log->sequence % TRACE_RING_SEGMENTS]);
		uint32_t count = 0;

		segment->sequence = ++log->sequence;
		for (; count < TRACE_SEGMENT_EVENTS && done + count < script.count; count++)
			segment->events[count] = script.events[done + count];
		fold_events(&bench->fold, segment->sequence, segment->events, 0, count);
	}
	script.count = 0;
}

static const struct trace_inner *inner_of(const struct trace_inside *inside)
{
	return (const struct trace_inner *)inside->data;
}

/* Returns the slowest of those that were kept for the site, and counts them. */
static const struct trace_inside *find(const struct fold_bench *bench, uint32_t site,
				       unsigned *count)
{
	const struct trace_inside *slowest = NULL;

	*count = 0;
	for (const struct trace_inside *inside = NULL;
	     (inside = fold_bench_next(bench, RECORD_INSIDE, inside));) {
		if (!inside->start_ticks || inner_of(inside)->site != site)
			continue;
		++*count;
		if (!slowest || inner_of(inside)->net_ticks > inner_of(slowest)->net_ticks)
			slowest = inside;
	}
	return slowest;
}

static const struct trace_inside *slowest_of(const struct fold_bench *bench, uint32_t site)
{
	const struct trace_inside *inside = find(bench, site, &(unsigned){ 0 });

	assert_non_null(inside);
	return inside;
}

struct found {
	uint64_t single_calls;
	uint64_t longest_ticks;
	uint64_t summed_calls;
};

static struct found found_in(const struct trace_inside *inside, uint32_t site)
{
	struct found found = { 0 };

	for (uint32_t i = 1; i < inside->inner_count; i++) {
		const struct trace_inner *inner = &inner_of(inside)[i];

		if (inner->site != site)
			continue;
		found.summed_calls += inner->flags & INNER_SUM ? inner->calls : 0;
		found.single_calls += !(inner->flags & INNER_SUM);
		if (!(inner->flags & INNER_SUM) && inner->net_ticks > found.longest_ticks)
			found.longest_ticks = inner->net_ticks;
	}
	return found;
}

static unsigned count_records(const struct fold_bench *bench, unsigned kind)
{
	unsigned count = 0;

	for (const void *record = NULL; (record = fold_bench_next(bench, kind, record));)
		count++;
	return count;
}

static void an_early_wait_outlives_many_turns_of_the_ring(void **state)
{
	const uint32_t outer_sites[] = { OUTER, BENCH_REGION_SITE };

	(void)state;
	for (unsigned i = 0; i < 2; i++) {
		struct fold_bench *bench = begin();

		/* Waits of this length are nothing new, and would be left to the quick loop. */
		for (unsigned call = 0; call < 100; call++) {
			enter(outer_sites[i]);
			enter(MIDDLE);
			leaves(WAIT, 50 * NOTED_TICKS, 1);
			leave();
			leaves(SHORT, SHORT_TICKS, call == 90 ? 200000 : 1);
			leave();
		}
		play(bench);

		const struct trace_inside *inside = slowest_of(bench, outer_sites[i]);

		assert_int_equal(inner_of(inside)->child_calls, 200001);
		assert_int_equal(inner_of(inside)->nested_calls, 200002);
		assert_int_equal(inside->event_count, 0);
		assert_int_equal(found_in(inside, MIDDLE).single_calls, 1);
		assert_int_equal(found_in(inside, WAIT).longest_ticks, 50 * NOTED_TICKS);
		assert_in_range(found_in(inside, SHORT).summed_calls, 180000, 220000);
		fold_bench_destroy(bench);
	}
}

static void a_few_calls_keep_their_events_wherever_a_segment_ends(void **state)
{
	(void)state;
	for (unsigned before = 2030; before < 2050; before++) {
		struct fold_bench *bench = begin();

		leaves(SHORT, SHORT_TICKS, before);

		size_t first = script.count;

		enter(OUTER);
		leaves(SHORT, SHORT_TICKS, 10);
		leave();
		play(bench);

		const struct trace_inside *inside = slowest_of(bench, OUTER);

		assert_int_equal(inside->event_count, 22);
		assert_memory_equal(inner_of(inside) + inside->inner_count, script.events + first,
				    22 * sizeof(struct trace_event));
		fold_bench_destroy(bench);
	}
}

static void the_longest_calls_stay_and_the_other_long_ones_add_up(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 20; seed++) {
		struct random random = random_seeded(seed);
		struct fold_bench *bench = begin();
		uint64_t middles = 1 + random_below(&random, 300), longest = 0, waits = 0;

		enter(OUTER);
		for (uint64_t middle = 0; middle < middles; middle++) {
			uint64_t start = script.now;

			enter(MIDDLE);
			for (uint64_t left = 1 + random_below(&random, 200); left; left--, waits++)
				leaves(WAIT, NOTED_TICKS + random_below(&random, LONG_TICKS), 1);
			leave();
			if (script.now - start - 2 > longest)
				longest = script.now - start - 2;
		}
		leave();
		play(bench);

		struct found middle = found_in(slowest_of(bench, OUTER), MIDDLE);
		struct found wait = found_in(slowest_of(bench, OUTER), WAIT);

		assert_int_equal(middle.longest_ticks, longest);
		assert_int_equal(middle.single_calls + middle.summed_calls, middles);
		assert_int_equal(wait.single_calls + wait.summed_calls, waits);
		assert_in_range(count_records(bench, RECORD_LONG_CALL), 1, LONG_CALLS_MOST_NOTES);
		fold_bench_destroy(bench);
	}
}

static void ever_slower_calls_take_no_more_room_and_hide_no_spike(void **state)
{
	struct fold_bench *bench = begin();
	unsigned count;

	(void)state;
	for (unsigned call = 0; call < 400; call++) {
		enter(OUTER);
		leaves(SHORT, 1000 + call, 1);
		leave();
	}
	enter(OUTER);
	leaves(WAIT, 5000, 1);
	leave();
	play(bench);
	assert_int_equal(count_records(bench, RECORD_INSIDE), 0); /* The thread is still short. */
	for (unsigned call = 0; call < 1000; call++) {
		enter(OUTER);
		leaves(SHORT, 10000 + call, 1);
		leave();
	}
	enter(OUTER);
	leaves(WAIT, 50000, 1);
	leave();
	play(bench);
	assert_int_equal(found_in(find(bench, OUTER, &count), WAIT).longest_ticks, 50000);
	assert_int_equal(count, TRACE_INSIDE_CALLS);
	assert_in_range(count_records(bench, RECORD_INSIDE), count, 2 * count);
	fold_bench_destroy(bench);
}

static void dense_long_calls_are_sampled_instead(void **state)
{
	struct fold_bench *bench = begin();

	(void)state;
	enter(OUTER);
	leaves(SHORT, NOTED_TICKS, 200000);
	leaves(WAIT, LONG_TICKS / 8, 1);
	leave();
	assert_true(long_calls_include(&bench->fold, 1, NOTED_TICKS));
	play(bench);
	assert_false(long_calls_include(&bench->fold, 1, NOTED_TICKS));
	assert_in_range(found_in(slowest_of(bench, OUTER), SHORT).summed_calls, 180000, 220000);
	assert_int_equal(found_in(slowest_of(bench, OUTER), WAIT).single_calls, 1);
	fold_bench_destroy(bench);
}

static void a_short_thread_keeps_the_inside_of_a_long_call(void **state)
{
	struct fold_bench *bench = begin();

	(void)state;
	enter(OUTER);
	leaves(WAIT, LONG_TICKS, 1);
	leave();
	play(bench);
	assert_int_equal(slowest_of(bench, OUTER)->event_count, 4);
	fold_bench_destroy(bench);
}

static void recall_all(struct fold_bench *bench)
{
	struct fold *fold = &bench->fold;

	word_table_clear(&fold->index, &bench->host.scratch);
	fold->definitions.count = 0;
	long_calls_begin_thread(fold);
	inside_begin_thread(fold);
	for (const char *at = NULL; (at = fold_bench_next(bench, RECORD_SLOW, at));)
		assert_true(slowest_recall(fold, at - bench->store.base));
	for (const char *at = NULL; (at = fold_bench_next(bench, RECORD_LONG_CALL, at));)
		assert_true(long_calls_recall(fold, at - bench->store.base));
	for (const char *at = NULL; (at = fold_bench_next(bench, RECORD_INSIDE, at));)
		assert_true(inside_recall(fold, at - bench->store.base));
}

static void a_fold_carries_on_from_its_records(void **state)
{
	struct fold_bench *bench = begin();
	unsigned count;

	(void)state;
	for (unsigned call = 0; call < 40; call++) {
		enter(OUTER);
		leaves(WAIT, LONG_TICKS + call, 1);
		leave();
	}
	enter(OUTER);
	leaves(WAIT, 9 * LONG_TICKS, 1);
	leaves(SHORT, NOTED_TICKS, 500);
	play(bench);
	recall_all(bench);
	leaves(SHORT, NOTED_TICKS, 500);
	leave();
	play(bench);

	const struct trace_inside *inside = find(bench, OUTER, &count);
	struct found others = found_in(inside, SHORT);

	assert_int_equal(count, TRACE_INSIDE_CALLS);
	assert_int_equal(found_in(inside, WAIT).longest_ticks, 9 * LONG_TICKS);
	assert_int_equal(others.single_calls + others.summed_calls, 1000);
	assert_int_equal(count_records(bench, RECORD_SLOW), 3 * TRACE_SLOW_CALLS);
	fold_bench_destroy(bench);
}

/* Another site of the same function. */
static uint32_t translate_site(void *context, uint32_t site)
{
	(void)context;
	return site + BENCH_FUNCTIONS;
}

static void absorb_all(struct fold_bench *into, const struct fold_bench *from)
{
	for (const struct trace_slow *slow = NULL;
	     (slow = fold_bench_next(from, RECORD_SLOW, slow));) {
		journal_begin_step(&into->fold);
		slowest_absorb(&into->fold, slow->key + cell_key(0, BENCH_FUNCTIONS, 0, 0), slow);
	}
	for (unsigned times = 0; times < 2; times++)
		for (const struct trace_inside *inside = NULL;
		     (inside = fold_bench_next(from, RECORD_INSIDE, inside));)
			inside_absorb(&into->fold, inside, translate_site, NULL);
}

static void a_summary_keeps_the_slowest_of_its_threads(void **state)
{
	struct fold_bench *summary = begin();
	uint64_t least_ticks = UINT64_MAX;
	unsigned count;

	(void)state;
	for (unsigned thread = 0; thread < 50; thread++) {
		struct fold_bench *bench = begin();

		enter(OUTER);
		leaves(WAIT, LONG_TICKS + thread * 7 % 50, 1);
		leave();
		play(bench);
		absorb_all(summary, bench);
		fold_bench_destroy(bench);
	}

	const struct trace_inside *inside = find(summary, translate_site(NULL, OUTER), &count);
	const struct trace_event *events = (const void *)(inner_of(inside) + inside->inner_count);

	assert_int_equal(count, TRACE_INSIDE_CALLS);
	assert_int_equal(found_in(inside, translate_site(NULL, WAIT)).longest_ticks,
			 LONG_TICKS + 49);
	assert_int_equal(event_site(events[1].tag), translate_site(NULL, WAIT));
	assert_int_equal(events[2].tag, events[1].tag + EVENT_EXIT);
	for (const struct trace_slow *slow = NULL;
	     (slow = fold_bench_next(summary, RECORD_SLOW, slow));)
		if (slow->net_ticks < least_ticks)
			least_ticks = slow->net_ticks;
	assert_int_equal(least_ticks, LONG_TICKS + 50 - TRACE_SLOW_CALLS);
	assert_int_equal(count_records(summary, RECORD_SLOW), 2 * TRACE_SLOW_CALLS);
	fold_bench_destroy(summary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_early_wait_outlives_many_turns_of_the_ring),
		cmocka_unit_test(a_few_calls_keep_their_events_wherever_a_segment_ends),
		cmocka_unit_test(the_longest_calls_stay_and_the_other_long_ones_add_up),
		cmocka_unit_test(ever_slower_calls_take_no_more_room_and_hide_no_spike),
		cmocka_unit_test(dense_long_calls_are_sampled_instead),
		cmocka_unit_test(a_short_thread_keeps_the_inside_of_a_long_call),
		cmocka_unit_test(a_fold_carries_on_from_its_records),
		cmocka_unit_test(a_summary_keeps_the_slowest_of_its_threads),
	};

	script.now = 1000;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
