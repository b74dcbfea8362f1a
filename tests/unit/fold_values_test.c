/* Which of many values get rows, and what those rows hold. */
#include "profile/value.h"
#include "support/built_fixture.h"
#include "support/random.h"

#define THREADS 3
#define CALLS 60000
#define VALUES (CALLS + 1)
#define LATE_VALUES 6
#define TUPLE_EVENTS 3
#define CALL_TICKS 200
#define MOST_ROWS_OF_THREAD 1200

/* What really happened, by value. */
static struct truth {
	uint64_t calls[VALUES];
	uint64_t ticks[VALUES];
	uint64_t all_ticks;
} truth;

static uint32_t add_site(void)
{
	struct trace_definition *function = built_function(process, "f");
	uint32_t site = built_site(process, function->record.id, 8, 0)->record.id;

	trace->header->args = built_text(trace, "f:arg1/id");
	function->value_source = VALUE_SOURCE_TUPLE;
	process->sites[site].has_tuples = true;
	return site;
}

static void call_with(struct built_thread *thread, uint32_t site, uint64_t value, uint64_t ticks)
{
	const struct trace_field head = { .kind = FIELD_ID, .source = 1, .bytes = sizeof(value) };
	uint64_t head_word;

	/* The recorder sees to it that a tuple lies within one segment. */
	while (thread->slot < TRACE_SEGMENT_EVENTS &&
	       thread->slot + TUPLE_EVENTS > TRACE_SEGMENT_EVENTS)
		built_event(thread, event_note(NOTE_VOID, 0));
	memcpy(&head_word, &head, sizeof(head_word));
	built_event(thread, event_note(NOTE_TUPLE_WORD, head_word));
	built_event(thread, event_note(NOTE_TUPLE_WORD, value));
	built_event(thread, event_note(NOTE_TUPLE, TUPLE_EVENTS - 1));
	built_call(thread, site, ticks);
	truth.calls[value]++;
	truth.ticks[value] += ticks;
	truth.all_ticks += ticks;
}

/* The lowest values come only in the last third: some seldom and slow, some often and quick. */
static void call_at_random(struct built_thread *thread, uint32_t site, struct random *random)
{
	for (unsigned i = 0; i < CALLS; i++) {
		const uint64_t late = random_below(random, LATE_VALUES);
		const uint64_t rarity = 1 << late * 2;
		const uint64_t ticks = 1 + random_below(random, 2ULL * CALL_TICKS);

		if (i > CALLS / 3 * 2 && !random_below(random, rarity))
			call_with(thread, site, late, ticks * rarity);
		else
			call_with(thread, site,
				  LATE_VALUES + random_below(random, VALUES - LATE_VALUES), ticks);
	}
}

static void check_rows(void)
{
	uint64_t calls = 0;
	double ticks = 0;
	unsigned late_rows = 0;

	ROW_EACH(row, &profile->rows) {
		const struct value *value = row->parts.of[0].subject;

		assert_non_null(value);
		calls += row->figures.calls;
		ticks += row->statistics.total;
		if (value->kind == VALUE_OTHERS)
			continue;
		assert_in_range(row->figures.calls, 1, truth.calls[value->word]);
		assert_true(row->statistics.total <= (double)truth.ticks[value->word]);
		/* The manual promises that a row lacks less than this. */
		assert_near(row->statistics.total, (double)truth.ticks[value->word],
			    (double)truth.all_ticks / 100);
		late_rows += value->word < LATE_VALUES;
	}
	assert_int_equal(calls, THREADS * CALLS);
	assert_exactly(ticks, (double)truth.all_ticks);
	assert_int_equal(late_rows, LATE_VALUES);
	assert_in_range(row_table_count(&profile->rows), 1, THREADS * MOST_ROWS_OF_THREAD);
}

TEST(costly_values_get_rows_however_late_and_nothing_is_lost)
{
	struct random random = random_seeded(1);
	const uint32_t site = add_site();

	for (uint32_t tid = 1; tid <= THREADS; tid++) {
		struct built_thread *thread = built_thread_add(process, tid);

		call_at_random(thread, site, &random);
		/* The reader folds the last calls of the others. */
		if (tid == 1)
			built_thread_end(thread);
	}
	LOAD(.unit = UNIT_TICKS, .by = { { &split_by_value }, 1 });
	check_rows();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(costly_values_get_rows_however_late_and_nothing_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
