/* A fold that pauses at every chance does little each time, and arrives at the same figures. */
#include "support/fold_bench.h"
#include "support/unit.h"
#include <stdlib.h>
#include <string.h>

#define STORE_BYTES (64 << 20)
#define UNBACKED_BYTE 0xa5

/* What one call of the fold may do. */
#define MOST_BACKED_BYTES (128 << 10)
#define MOST_PARKED 64

#define CALLS 20000
#define COROUTINE_STACK_BYTES (4 << 20)

static struct fold_bench *hurried;
static size_t backed_bytes;

static uint64_t read_late_clock(void)
{
	return UINT64_MAX;
}

static uint64_t allocate_unbacked(size_t bytes)
{
	uint64_t offset = hurried->store.allocate(&hurried->store, bytes);

	memset(store_at(&hurried->store, offset), UNBACKED_BYTE, bytes);
	return offset;
}

static bool back(uint64_t offset, size_t bytes)
{
	uint8_t *piece = store_at(&hurried->store, offset);

	for (size_t i = 0; i < bytes; i++)
		assert_int_equal(piece[i], UNBACKED_BYTE);
	memset(piece, 0, bytes);
	backed_bytes += bytes;
	return true;
}

/* Returns the number of pauses. */
static size_t fold_in_slices(const struct trace_event *events, size_t count, bool checks_parking)
{
	struct fold *fold = &hurried->fold;
	size_t pauses = 0;

	hurried->host.read_clock = read_late_clock;
	hurried->store.allocate_unbacked = allocate_unbacked;
	hurried->store.back = back;
	fold->deadline_ticks = 1;
	do {
		uint32_t parked_before = fold->state.parked_count;

		backed_bytes = 0;
		fold_events(fold, 1, events, fold->state.slot, count);
		assert_in_range(backed_bytes, 0, MOST_BACKED_BYTES);
		assert_true(!checks_parking ||
			    fold->state.parked_count <= parked_before + MOST_PARKED);
	} while (fold->is_paused && ++pauses);
	do {
		uint32_t open_before = fold->state.depth + fold->state.parked_count;

		fold_end_thread(fold);
		assert_true(open_before <=
			    fold->state.depth + fold->state.parked_count + MOST_PARKED);
	} while (fold->is_paused);
	assert_int_equal(fold->state.thread, 0);
	return pauses;
}

static void assert_pauses_change_nothing(const struct trace_event *events, size_t count,
					 bool checks_parking)
{
	struct fold_bench *calm = fold_bench_create(STORE_BYTES, false);

	hurried = fold_bench_create(STORE_BYTES, false);
	calm->fold.outer_ticks_q16[PROBE_PLAIN] = hurried->fold.outer_ticks_q16[PROBE_PLAIN] =
		777777;
	fold_bench_feed(calm, events, count, count);
	fold_end_thread(&calm->fold);
	assert_true(fold_in_slices(events, count, checks_parking) > count / 1000);
	for (uint32_t site = 1; site <= BENCH_SITES; site++) {
		for (unsigned kind = 0; kind <= CELL_VALUES; kind++) {
			struct cell_sums expected = fold_bench_sums(calm, site, 1U << kind);
			struct cell_sums sums = fold_bench_sums(hurried, site, 1U << kind);

			assert_memory_equal(&sums, &expected, sizeof(sums));
		}
	}
	fold_bench_destroy(calm);
	fold_bench_destroy(hurried);
}

static void random_programs_may_pause_anywhere(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 6; seed++) {
		struct random random = random_seeded(seed);
		struct random_program program = random_program(&random, 20000);

		if (seed % 2)
			random_program_add_notes(&program, &random);
		assert_pauses_change_nothing(program.events, program.count, false);
		free(program.events);
	}
}

static struct trace_event event_at(uint64_t stack_pointer, uint64_t number, unsigned kind)
{
	static uint64_t ticks = 1000;

	return (struct trace_event){ event_tag(stack_pointer, 1 + number % BENCH_SITES, kind),
				     ticks += 100 };
}

static void a_deep_stack_grows_and_is_left_in_pieces(void **state)
{
	enum {
		DEPTH = BENCH_OWN_STACK / 2 / WORD_BYTES
	};
	static struct trace_event events[DEPTH + 1];
	const struct trace_event ways_out[] = { event_note(NOTE_UNWOUND, BENCH_OWN_STACK),
						event_at(BENCH_OWN_STACK, 0, EVENT_EXIT),
						event_at(BENCH_OWN_STACK, 1, EVENT_ENTER) };

	(void)state;
	for (uint64_t i = 0; i < DEPTH; i++)
		events[i] = event_at(BENCH_OWN_STACK - i * WORD_BYTES, i, EVENT_ENTER);
	for (size_t i = 0; i < sizeof(ways_out) / sizeof(*ways_out); i++) {
		events[DEPTH] = ways_out[i];
		events[DEPTH].ticks += i ? events[DEPTH - 1].ticks : 0;
		assert_pauses_change_nothing(events, DEPTH + 1, true);
	}
}

static void the_table_of_parked_calls_grows_in_pieces(void **state)
{
	static struct trace_event events[4 * CALLS];
	struct trace_event *event = events;
	const uint64_t scheduler = (CALLS + 2ULL) * COROUTINE_STACK_BYTES;

	(void)state;
	for (uint64_t i = 1; i <= CALLS; i++) {
		*event++ = event_at(scheduler, 0, EVENT_ENTER);
		*event++ = event_at(i * COROUTINE_STACK_BYTES, 1, EVENT_ENTER);
		*event++ = event_at(scheduler, 0, EVENT_EXIT);
	}
	for (uint64_t i = 1; i <= CALLS / 2; i++)
		*event++ = event_at(i * COROUTINE_STACK_BYTES, 1, EVENT_EXIT);
	assert_pauses_change_nothing(events, event - events, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_programs_may_pause_anywhere),
		cmocka_unit_test(a_deep_stack_grows_and_is_left_in_pieces),
		cmocka_unit_test(the_table_of_parked_calls_grows_in_pieces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
