/* The time grid, and the histories that the fold keeps on it. */
#include "shared/fold/history.h"
#include "shared/format/time_grid.h"
#include "support/fold_bench.h"
#include "support/unit.h"
#include <stdlib.h>

#define STORE_BYTES (64 << 20)
#define MOMENT_TICKS 20000
#define STACK 0x7000

static uint32_t random_moment(struct random *random)
{
	return random_below(random, 2ULL << random_below(random, 32));
}

static void the_grid_is_a_short_partition_that_only_grows_coarser(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	for (uint32_t round = 0; round < 20000; round++) {
		uint32_t now = round < 5000 ? round : random_moment(&random);
		uint32_t later =
			now + random_below(&random, round % 2 ? 2 : UINT32_MAX - now + 1ULL);
		unsigned count = 0;

		for (uint64_t start = 0; start <= now; count++) {
			struct grid_interval interval = grid_interval_at(start, now);
			uint32_t last = start + interval.moments - 1;

			assert_int_equal(interval.start, start);
			assert_int_equal(grid_interval_at(last, now).start, start);
			assert_int_equal(grid_interval_at(last, later).start,
					 grid_interval_at(start, later).start);
			start += interval.moments;
		}
		assert_in_range(count, now < 1024 ? 1 : 50, GRID_MOST_INTERVALS);
		assert_true(grid_interval_at(now, now).moments <= MOMENTS_PER_SECOND / 4);
	}
}

struct period {
	uint64_t calls;
	uint64_t ticks;
};

static void add_if_within(struct period *sum, const struct history_entry *entry, uint64_t key,
			  struct grid_interval interval)
{
	unsigned kind = cell_key_kind(key);

	if (!entry->count || entry->moment - interval.start >= interval.moments ||
	    (kind != CELL_LEAF && kind != CELL_RAW))
		return;
	assert_in_range(entry->sum, entry->count * entry->min, entry->count * entry->max);
	assert_int_equal(cell_wide_bucket(entry->min), cell_wide_bucket(entry->max));
	sum->calls += entry->count;
	sum->ticks += entry->sum;
}

/* The calls that returned in an interval, by their raw time. */
static struct period recorded_in(const struct fold_bench *bench, struct grid_interval interval)
{
	struct period sum = { 0 };
	struct history_entry entry;

	for (const struct trace_cell *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));) {
		entry = history_entry_of(cell);
		add_if_within(&sum, &entry, cell->key, interval);
	}
	for (const struct trace_history *history = NULL;
	     (history = fold_bench_next(bench, RECORD_HISTORY, history));)
		for (struct history_walk walk = history_walk_over(history);
		     history_walk_next(&walk, &entry);)
			add_if_within(&sum, &entry, history->key, interval);
	return sum;
}

static struct period made_in(const struct random_program *program, struct grid_interval interval)
{
	struct period sum = { 0 };

	for (const struct trace_event *event = program->events;
	     event < program->events + program->count; event++) {
		const struct trace_event *entry = event;

		if (event_kind(event->tag) != EVENT_EXIT ||
		    event->ticks / MOMENT_TICKS - interval.start >= interval.moments)
			continue;
		while (entry->tag + EVENT_EXIT != event->tag)
			entry--;
		sum.calls++;
		sum.ticks += event->ticks - entry->ticks;
	}
	return sum;
}

static uint32_t last_moment(const struct random_program *program)
{
	return program->events[program->count - 1].ticks / MOMENT_TICKS;
}

static void check_intervals(const struct fold_bench *bench, const struct random_program *program,
			    uint64_t times)
{
	uint32_t now = last_moment(program);

	for (uint32_t start = 0; start <= now;) {
		struct grid_interval interval = grid_interval_at(start, now);
		struct period recorded = recorded_in(bench, interval);
		struct period made = made_in(program, interval);

		assert_int_equal(recorded.calls, times * made.calls);
		assert_int_equal(recorded.ticks, times * made.ticks);
		start += interval.moments;
	}
}

static struct fold_bench *fold_program(const struct random_program *program, bool general)
{
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, general);

	fold_bench_keep_history(bench, MOMENT_TICKS);
	fold_bench_feed(bench, program->events, program->count, TRACE_SEGMENT_EVENTS);
	return bench;
}

static void each_call_is_in_the_interval_in_which_it_ended(void **state)
{
	(void)state;
	for (unsigned seed = 0; seed < 6; seed++) {
		struct random random = random_seeded(seed);
		struct random_program program = random_program(&random, 2000 << seed);

		if (seed % 3 == 1)
			random_program_add_notes(&program, &random);

		struct fold_bench *bench = fold_program(&program, seed == 2);

		check_intervals(bench, &program, 1);
		fold_bench_destroy(bench);
		free(program.events);
	}
}

#define STEADY_WIDE_BUCKETS 4
#define MOST_BYTES_PER_HISTORY 4608

/* Durations differ from call to call, and repeat. */
static void feed_steady_calls(struct fold_bench *bench, uint64_t first, uint64_t end)
{
	for (uint64_t call = first; call < end; call++) {
		uint64_t tag = event_tag(STACK, 1, EVENT_ENTER);
		uint64_t start = 100 + call * MOMENT_TICKS / 8;
		struct trace_event events[] = {
			{ tag, start }, { tag + EVENT_EXIT, start + 1000 + call % 50 * 8 }
		};

		fold_events(&bench->fold, 1 + call, events, 0, 2);
	}
}

static size_t history_bytes(const struct fold_bench *bench)
{
	size_t bytes = 0;

	for (const struct trace_record *record = NULL;
	     (record = fold_bench_next(bench, RECORD_HISTORY, record));)
		bytes += (size_t)record->words * WORD_BYTES;
	return bytes;
}

static void a_history_stops_growing(void **state)
{
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);

	(void)state;
	fold_bench_keep_history(bench, MOMENT_TICKS);
	feed_steady_calls(bench, 0, 7);
	assert_int_equal(history_bytes(bench), 0);
	feed_steady_calls(bench, 7, 600000);
	assert_in_range(history_bytes(bench), 1, STEADY_WIDE_BUCKETS * MOST_BYTES_PER_HISTORY);
	fold_bench_destroy(bench);
}

static void calls_that_no_history_has_room_for_stay_in_their_cells(void **state)
{
	struct fold_bench *bench = fold_bench_create(STORE_BYTES, false);
	bool is_told = false;

	(void)state;
	fold_bench_keep_history(bench, MOMENT_TICKS);
	feed_steady_calls(bench, 0, 200);
	bench->capacity_bytes = bench->used_bytes;
	feed_steady_calls(bench, 200, 20000);
	assert_int_equal(recorded_in(bench, (struct grid_interval){ 0, UINT32_MAX }).calls, 20000);
	for (const struct trace_record *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));)
		is_told |= cell->flags & CELL_HAS_EARLIER_CALLS;
	assert_true(is_told);
	fold_bench_destroy(bench);
}

static void recall(struct fold_bench *bench, uint32_t now)
{
	journal_commit(&bench->fold);
	history_forget(&bench->fold);
	history_enter_epoch(&bench->fold, (uint64_t)now * MOMENT_TICKS);
	for (const char *record = NULL; (record = fold_bench_next(bench, RECORD_HISTORY, record));)
		assert_true(history_recall(&bench->fold, record - bench->store.base));
}

static void another_threads_history_can_be_added(void **state)
{
	struct random random = random_seeded(7);
	struct random_program program = random_program(&random, 20000);
	struct fold_bench *source = fold_program(&program, false);
	struct fold_bench *bench = fold_program(&program, false);
	struct fold *fold = &bench->fold;

	(void)state;
	for (unsigned times = 2; times <= 3; times++) {
		recall(bench, last_moment(&program));
		for (const struct trace_cell *cell = NULL;
		     (cell = fold_bench_next(source, RECORD_CELL, cell));) {
			journal_begin_step(fold);
			assert_true(history_absorb_cell(
				fold, word_table_find(&fold->index, cell->key), cell));
		}
		for (const struct trace_history *history = NULL;
		     (history = fold_bench_next(source, RECORD_HISTORY, history));) {
			journal_begin_step(fold);
			assert_true(history_absorb(fold, history->key, history_walk_over(history)));
		}
		check_intervals(bench, &program, times);
		assert_int_equal(fold_bench_sums(bench, 0, TIMED_KINDS).child_ticks,
				 times * fold_bench_sums(source, 0, TIMED_KINDS).child_ticks);
	}
	fold_bench_destroy(bench);
	fold_bench_destroy(source);
	free(program.events);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_grid_is_a_short_partition_that_only_grows_coarser),
		cmocka_unit_test(each_call_is_in_the_interval_in_which_it_ended),
		cmocka_unit_test(a_history_stops_growing),
		cmocka_unit_test(calls_that_no_history_has_room_for_stay_in_their_cells),
		cmocka_unit_test(another_threads_history_can_be_added),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
