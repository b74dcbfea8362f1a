/* What the fold makes of events. */
#include "shared/fold/migrants.h"
#include "shared/text/text.h"
#include "support/fold_bench.h"
#include "support/unit.h"
#include <stdlib.h>

#define STORE_BYTES (64 << 20)
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

#define ENTER(stack, site, ticks)                          \
	{                                                  \
		event_tag(stack, site, EVENT_ENTER), ticks \
	}
#define EXIT(stack, site, ticks)                          \
	{                                                 \
		event_tag(stack, site, EVENT_EXIT), ticks \
	}
#define TAIL(stack, ticks)                                           \
	{                                                            \
		event_tag(stack, BENCH_TAIL_SITE, EVENT_TAIL), ticks \
	}

static struct fold_bench *fold_all(const struct trace_event *events, size_t count,
				   uint32_t probe_ticks)
{
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);

	bench->fold.outer_ticks_q16[PROBE_PLAIN] = probe_ticks << TRACE_FRACTION_BITS;
	fold_bench_feed(bench, events, count, TRACE_SEGMENT_EVENTS);
	fold_end_thread(&bench->fold);
	return bench;
}

static void assert_timed(const struct fold_bench *bench, uint32_t site, uint64_t count,
			 uint64_t ticks)
{
	assert_int_equal(fold_bench_sums(bench, site, TIMED_KINDS).count, count);
	assert_int_equal(fold_bench_sums(bench, site, TIMED_KINDS).sum, ticks);
}

static uint64_t count_of(const struct fold_bench *bench, uint32_t site, enum trace_cell_kind kind)
{
	return fold_bench_sums(bench, site, 1U << kind).count;
}

static void random_programs_are_counted_and_summed_exactly(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 12; seed++) {
		struct random random = random_seeded(seed);
		struct random_program program = random_program(&random, 20000);
		struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);

		if (seed % 2)
			random_program_add_notes(&program, &random);
		fold_bench_feed(bench, program.events, program.count,
				1 + random_below(&random, TRACE_SEGMENT_EVENTS));
		fold_end_thread(&bench->fold);
		for (uint32_t site = 1; site <= BENCH_SITES; site++) {
			assert_int_equal(fold_bench_sums(bench, site, CALL_KINDS).count,
					 program.sites[site].calls);
			assert_timed(bench, site, program.sites[site].returns,
				     program.sites[site].ticks);
		}
		fold_bench_destroy(bench);
		free(program.events);
	}
}

/* Of what a cell holds, and not of its path, whose number depends on the order of events. */
static uint64_t hash_cells(const struct fold_bench *bench)
{
	uint64_t sum = 0;

	for (const struct trace_cell *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));) {
		const uint64_t fields[] = { cell->key << (64 - CELL_PATH_SHIFT), cell->count,
					    cell->sum, cell->min, cell->max };

		sum += text_hash(TEXT_HASH_SEED, fields, sizeof(fields));
	}
	return sum;
}

static void assert_short_cuts_agree(bool has_notes)
{
	struct random random = random_seeded(1);
	struct random_program program = random_program(&random, 200000);
	struct fold_bench *benches[2];

	if (has_notes)
		random_program_add_notes(&program, &random);
	for (int general = 0; general < 2; general++) {
		benches[general] = fold_bench_create(STORE_BYTES, general);
		benches[general]->fold.outer_ticks_q16[PROBE_PLAIN] = 777777;
		benches[general]->fold.outer_ticks_q16[OUTER_ENCLOSING] = 333333;
		fold_bench_feed(benches[general], program.events, program.count,
				TRACE_SEGMENT_EVENTS);
	}
	assert_int_equal(hash_cells(benches[0]), hash_cells(benches[1]));
	for (uint32_t site = 1; site <= BENCH_SITES; site++) {
		for (unsigned kind = 0; kind <= CELL_RAW; kind++) {
			struct cell_sums quick = fold_bench_sums(benches[0], site, 1U << kind);
			struct cell_sums general = fold_bench_sums(benches[1], site, 1U << kind);

			assert_memory_equal(&quick, &general, sizeof(quick));
		}
	}
	fold_bench_destroy(benches[0]);
	fold_bench_destroy(benches[1]);
	free(program.events);
}

static void short_cuts_change_no_figure(void **state)
{
	(void)state;
	assert_short_cuts_agree(false);
	assert_short_cuts_agree(true);
}

static void hash_call(struct fold *fold, const struct fold_call *call)
{
	const uint64_t fields[] = { call->start_ticks, call->raw_ticks, call->net_ticks,
				    call->site,	       call->depth,	call->kind };
	uint64_t *hash = fold->context;

	*hash = text_hash(*hash, fields, sizeof(fields));
}

static void listing_alone_shows_the_same_calls(void **state)
{
	struct random random = random_seeded(5);
	struct random_program program = random_program(&random, 50000);
	uint64_t hashes[2] = { 0 };

	(void)state;
	for (int only_reports = 0; only_reports < 2; only_reports++) {
		struct fold_bench *bench = fold_bench_create(STORE_BYTES, true);

		bench->host.on_call = hash_call;
		bench->host.only_reports = only_reports;
		bench->fold.context = &hashes[only_reports];
		bench->fold.outer_ticks_q16[PROBE_PLAIN] = 777777;
		fold_bench_feed(bench, program.events, program.count, TRACE_SEGMENT_EVENTS);
		fold_bench_destroy(bench);
	}
	assert_int_not_equal(hashes[0], 0);
	assert_int_equal(hashes[0], hashes[1]);
	free(program.events);
}

static void a_parent_is_not_billed_for_probes_or_folds(void **state)
{
	const struct trace_event events[] = {
		ENTER(800, 1, 1000), ENTER(400, 2, 1100),
		EXIT(400, 2, 1150),  event_note(NOTE_OVERHEAD, 500),
		ENTER(400, 2, 1800), EXIT(400, 2, 1870),
		EXIT(800, 1, 2000),
	};
	struct fold_bench *bench = fold_all(events, COUNT(events), 40);

	(void)state;
	assert_timed(bench, 1, 1, 1000 - 500 - 2 * 40);
	assert_int_equal(fold_bench_sums(bench, 1, TIMED_KINDS).child_ticks, 50 + 70);
	assert_int_equal(fold_bench_sums(bench, 1, 1U << CELL_RAW).sum, 1000);
	fold_bench_destroy(bench);
}

static void only_a_call_with_children_pays_for_enclosing_them(void **state)
{
	const struct trace_event events[] = {
		ENTER(800, 1, 1000), ENTER(400, 2, 1100), ENTER(200, 3, 1200),
		EXIT(200, 3, 1300),  EXIT(400, 2, 1400),  EXIT(800, 1, 1500),
	};
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);

	(void)state;
	bench->fold.outer_ticks_q16[OUTER_ENCLOSING] = 7 << TRACE_FRACTION_BITS;
	fold_bench_feed(bench, events, COUNT(events), TRACE_SEGMENT_EVENTS);
	assert_timed(bench, 3, 1, 100);
	assert_timed(bench, 2, 1, 300 - 7);
	assert_timed(bench, 1, 1, 500 - 2 * 7);
	fold_bench_destroy(bench);
}

static void a_backwards_or_missing_stamp_gives_no_duration(void **state)
{
	const struct trace_event events[] = {
		ENTER(800, 1, 1000),
		EXIT(800, 1, 900),
		ENTER(800, 1, EVENT_UNSTAMPED),
		EXIT(800, 1, 2000),
	};
	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	(void)state;
	assert_timed(bench, 1, 0, 0);
	assert_int_equal(count_of(bench, 1, CELL_BACKWARDS), 1);
	assert_int_equal(count_of(bench, 1, CELL_UNSTAMPED), 1);
	fold_bench_destroy(bench);
}

static void a_call_of_a_week_keeps_every_tick(void **state)
{
	const uint64_t week_ticks = 7 * 24 * 3600 * 5000000000ULL + 1;
	const struct trace_event events[] = { ENTER(800, 1, 10), EXIT(800, 1, 10 + week_ticks) };
	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	(void)state;
	assert_timed(bench, 1, 1, week_ticks);
	fold_bench_destroy(bench);
}

static void one_exit_ends_a_chain_of_tail_calls(void **state)
{
	enum {
		CHAIN = 1000
	};
	static struct trace_event events[CHAIN + 2];

	(void)state;
	events[0] = (struct trace_event)ENTER(800, 1, 100);
	for (int i = 1; i <= CHAIN; i++)
		events[i] = (struct trace_event)TAIL(800, 100 + i);
	events[CHAIN + 1] = (struct trace_event)EXIT(800, 1, 5000);

	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	assert_timed(bench, 1, 1, 4900);
	assert_int_equal(fold_bench_sums(bench, BENCH_TAIL_SITE, TIMED_KINDS).count, CHAIN);
	assert_true(bench->fold.state.frame_capacity < CHAIN);
	fold_bench_destroy(bench);
}

static void thousands_of_coroutines_return_in_any_order(void **state)
{
	enum {
		COROUTINES = 20000,
		STACK_BYTES = 65536
	};
	static struct trace_event events[2 * COROUTINES];

	(void)state;
	for (uint64_t i = 0; i < COROUTINES; i++) {
		events[i] = (struct trace_event)ENTER((i + 1) * STACK_BYTES, 1, 10 + i);
		events[COROUTINES + i] =
			(struct trace_event)EXIT((i + 1) * STACK_BYTES, 1, 10 + COROUTINES + i);
	}

	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	assert_timed(bench, 1, COROUTINES, (uint64_t)COROUTINES * COROUTINES);
	fold_bench_destroy(bench);
}

static void assert_children(const struct fold_bench *bench, uint32_t site, uint64_t ticks)
{
	assert_int_equal(fold_bench_sums(bench, site, TIMED_KINDS).child_ticks, ticks);
}

/* Site 1 resumes a coroutine, in which 2 calls 3, which yields twice through 4. */
static void a_coroutine_keeps_its_children_across_yields(void **state)
{
	const struct trace_event events[] = {
		ENTER(90000, 1, 100), ENTER(800, 2, 110),    ENTER(600, 3, 120),
		ENTER(400, 4, 130),   EXIT(90000, 1, 140),   ENTER(90000, 5, 200),
		EXIT(90000, 5, 900),  ENTER(90000, 1, 1000), EXIT(400, 4, 1030),
		ENTER(400, 6, 1100),  EXIT(400, 6, 1150),    ENTER(400, 4, 1200),
		EXIT(90000, 1, 1210), ENTER(90000, 1, 2000), EXIT(400, 4, 2200),
		EXIT(600, 3, 2220),   ENTER(600, 7, 2300),   EXIT(600, 7, 2307),
		EXIT(800, 2, 2410),   EXIT(90000, 1, 2500),
	};
	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	(void)state;
	assert_timed(bench, 1, 3, 40 + 210 + 500);
	assert_timed(bench, 2, 1, 2300);
	assert_timed(bench, 3, 1, 2100);
	assert_children(bench, 3, 900 + 50 + 1000);
	assert_children(bench, 2, 2100 + 7);
	assert_children(bench, 1, 50 + 7);
	fold_bench_destroy(bench);
}

static void a_handler_on_a_higher_stack_leaves_the_callers_nested(void **state)
{
	const struct trace_event events[] = {
		ENTER(800, 1, 100),   TAIL(800, 110),	   ENTER(400, 3, 200),
		ENTER(90000, 4, 210), EXIT(90000, 4, 220), EXIT(400, 3, 300),
		ENTER(400, 7, 400),   EXIT(400, 7, 450),   EXIT(800, 1, 1000),
	};
	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	(void)state;
	assert_children(bench, BENCH_TAIL_SITE, 100 + 50);
	assert_children(bench, 1, 890);
	fold_bench_destroy(bench);
}

static void regions_may_overlap_or_lack_a_begin(void **state)
{
	const struct trace_event events[] = {
		EXIT(0, BENCH_REGION_SITE, 50),
		ENTER(0, BENCH_OTHER_REGION_SITE, 100),
		ENTER(800, 1, 200),
		EXIT(0, BENCH_REGION_SITE, 300),
		EXIT(800, 1, 450),
	};
	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	(void)state;
	assert_int_equal(count_of(bench, BENCH_REGION_SITE, CELL_UNMATCHED_END), 1);
	assert_timed(bench, BENCH_OTHER_REGION_SITE, 1, 200);
	assert_timed(bench, 1, 1, 250);
	fold_bench_destroy(bench);
}

static void deep_recursion_takes_few_paths(void **state)
{
	enum {
		DEPTH = 50000
	};
	static struct trace_event events[DEPTH];
	size_t paths = 0;

	(void)state;
	for (uint64_t i = 0; i < DEPTH; i++)
		events[i] = (struct trace_event)ENTER(16 * (DEPTH - i), 1 + i % 2, 10 + i);

	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	for (const void *path = NULL; (path = fold_bench_next(bench, RECORD_PATH, path));)
		paths++;
	assert_int_equal(paths, 4);
	assert_int_equal(count_of(bench, 0, CELL_UNFINISHED), DEPTH);
	fold_bench_destroy(bench);
}

static void the_slowest_calls_are_kept(void **state)
{
	enum {
		CALLS = 5000,
		STRIDE = 1237
	};
	static struct trace_event events[2 * CALLS];
	size_t kept = 0;

	(void)state;
	/* Each duration from 1000 up comes once, in a scrambled order. */
	for (uint64_t i = 0; i < CALLS; i++) {
		events[2 * i] = (struct trace_event)ENTER(800, 1, 10 + i * 10000);
		events[2 * i + 1] =
			(struct trace_event)EXIT(800, 1, 1010 + i * 10000 + i * STRIDE % CALLS);
	}

	struct fold_bench *bench = fold_all(events, COUNT(events), 0);

	for (const struct trace_slow *slow = NULL;
	     (slow = fold_bench_next(bench, RECORD_SLOW, slow)); kept++)
		assert_true(slow->net_ticks >= 1000 + CALLS - TRACE_SLOW_CALLS);
	assert_int_equal(kept, TRACE_SLOW_CALLS);
	fold_bench_destroy(bench);
}

static void a_bucket_is_narrower_than_one_percent(void **state)
{
	struct random random = random_seeded(2);

	(void)state;
	for (int i = 0; i < 100000; i++) {
		uint64_t ticks = random_magnitude(&random) / 2;

		assert_true(cell_bucket(ticks) < cell_bucket(ticks + ticks / 100 + 1));
		assert_true(cell_bucket(ticks) < 1U << (CELL_KIND_SHIFT - 1));
	}
}

static void a_full_store_loses_no_call_unannounced(void **state)
{
	struct random random = random_seeded(3);
	struct random_program program = random_program(&random, 5000);
	uint64_t calls = 0;

	(void)state;
	for (uint32_t site = 1; site <= BENCH_SITES; site++)
		calls += program.sites[site].calls;
	for (size_t room = 1024; room < 200000; room += 1024) {
		struct fold_bench *bench =
			fold_bench_create(sizeof(struct trace_log) + room, false);

		fold_bench_feed(bench, program.events, program.count, TRACE_SEGMENT_EVENTS);
		fold_end_thread(&bench->fold);
		assert_int_equal(fold_bench_sums(bench, 0, CALL_KINDS).count +
					 bench->fold.state.lost_calls,
				 calls);
		fold_bench_destroy(bench);
	}
	free(program.events);
}

/* Stacks take turns at random, so that hops are made and undone at any depth. */
static void calls_on_many_stacks_are_all_timed_exactly(void **state)
{
	enum {
		STACKS = 6,
		DEPTH = 4,
		EVENTS = 60,
		SPACING = 1 << 20
	};

	(void)state;
	for (uint32_t seed = 0; seed < 300; seed++) {
		struct random random = random_seeded(seed);
		struct trace_event events[EVENTS];
		struct trace_event open[STACKS][DEPTH];
		uint64_t depths[STACKS] = { 0 };
		uint64_t returns = 0;
		uint64_t ticks = 0;

		for (uint64_t i = 0, stack = 0; i < EVENTS; i++) {
			stack = random_below(&random, 3) ? stack : random_below(&random, STACKS);

			uint64_t *depth = &depths[stack];

			if (!*depth || (*depth < DEPTH && random_below(&random, 3))) {
				events[i] = (struct trace_event)ENTER(
					(stack + 1) * SPACING - *depth * 64,
					1 + random_below(&random, BENCH_SITES), 10 + i);
				open[stack][(*depth)++] = events[i];
				continue;
			}
			events[i] = (struct trace_event){ open[stack][--*depth].tag + EVENT_EXIT,
							  10 + i };
			ticks += events[i].ticks - open[stack][*depth].ticks;
			returns++;
		}

		struct fold_bench *bench = fold_all(events, EVENTS, 0);

		assert_timed(bench, 0, returns, ticks);
		assert_int_equal(fold_bench_sums(bench, 0, CALL_KINDS).count, EVENTS - returns);
		fold_bench_destroy(bench);
	}
}

static void note_migrating(struct fold *fold, uint32_t site)
{
	*(uint32_t *)fold->context |= 1U << site;
}

static void only_a_call_that_changes_threads_marks_its_site(void **state)
{
	/* Site 1 leaves inside one call and returns inside the next. Site 2's stack is reused. */
	const struct trace_event own[] = {
		ENTER(900000, 1, 100), ENTER(800000, 2, 110), EXIT(800000, 2, 120),
		EXIT(900000, 1, 400),  ENTER(800000, 2, 410), EXIT(800000, 2, 420),
	};
	const struct trace_event other[] = {
		EXIT(900000, 1, 200),
		ENTER(900000, 1, 210),
		ENTER(800000, 2, 220),
		EXIT(800000, 2, 230),
		{ 0 },
	};
	const struct trace_event at_home[] = { ENTER(800, 1, 100), EXIT(800, 1, 200) };
	struct event_span span = { own, own + COUNT(own) };
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);
	uint32_t marked = 0;

	(void)state;
	bench->host.mark_migrating = note_migrating;
	bench->fold.context = &marked;
	assert_false(migrants_are_possible(
		&bench->fold, (struct event_span){ at_home, at_home + COUNT(at_home) }));
	assert_true(migrants_are_possible(&bench->fold, span));
	migrants_find(&bench->fold, span, (struct event_span){ other, other + COUNT(other) });
	assert_int_equal(marked, 1U << 1);
	fold_bench_destroy(bench);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_programs_are_counted_and_summed_exactly),
		cmocka_unit_test(short_cuts_change_no_figure),
		cmocka_unit_test(listing_alone_shows_the_same_calls),
		cmocka_unit_test(a_parent_is_not_billed_for_probes_or_folds),
		cmocka_unit_test(only_a_call_with_children_pays_for_enclosing_them),
		cmocka_unit_test(a_backwards_or_missing_stamp_gives_no_duration),
		cmocka_unit_test(a_call_of_a_week_keeps_every_tick),
		cmocka_unit_test(one_exit_ends_a_chain_of_tail_calls),
		cmocka_unit_test(thousands_of_coroutines_return_in_any_order),
		cmocka_unit_test(a_coroutine_keeps_its_children_across_yields),
		cmocka_unit_test(a_handler_on_a_higher_stack_leaves_the_callers_nested),
		cmocka_unit_test(regions_may_overlap_or_lack_a_begin),
		cmocka_unit_test(deep_recursion_takes_few_paths),
		cmocka_unit_test(the_slowest_calls_are_kept),
		cmocka_unit_test(a_bucket_is_narrower_than_one_percent),
		cmocka_unit_test(a_full_store_loses_no_call_unannounced),
		cmocka_unit_test(calls_on_many_stacks_are_all_timed_exactly),
		cmocka_unit_test(only_a_call_that_changes_threads_marks_its_site),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
