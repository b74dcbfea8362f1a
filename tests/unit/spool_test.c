#include "shared/format/event.h"
#include "shared/format/spool.h"
#include "support/random.h"
#include "support/unit.h"
#include <string.h>

#define COUNT TRACE_SEGMENT_EVENTS
#define STACK_TOP 0x7ffc12345000ULL

static struct trace_event events[COUNT];
static struct trace_event unpacked[COUNT];
static uint8_t packed[SPOOL_MAX_BYTES];

static size_t round_trip(uint32_t count)
{
	memset(packed, 0, sizeof(packed));

	size_t bytes = spool_pack(events, count, packed);

	assert_true(spool_unpack(packed, bytes, count, unpacked));
	assert_memory_equal(events, unpacked, count * sizeof(*events));
	for (size_t i = bytes; i < sizeof(packed); i++)
		assert_false(packed[i]);
	return bytes;
}

/* Calls go down to `depth` and back up, from sites picked at random. */
static void fill_with_calls(struct random *random, uint32_t sites, uint32_t depth)
{
	uint64_t ticks = 1ULL << 50;

	for (uint32_t i = 0; i < COUNT; i++) {
		uint32_t place = i % (2 * depth);

		events[i].ticks = ticks += 30 + random_below(random, 1500);
		if (place < depth)
			events[i].tag = event_tag(STACK_TOP - place * 48,
						  1 + random_below(random, sites), EVENT_ENTER);
		else
			events[i].tag = events[i - 1 - 2 * (place - depth)].tag + EVENT_EXIT;
	}
}

static void usual_calls_take_few_bytes(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	fill_with_calls(&random, 1, 1);
	assert_in_range(round_trip(COUNT), 1, COUNT * 2.1);
	fill_with_calls(&random, 1, 2000);
	assert_in_range(round_trip(COUNT), 1, COUNT * 2.1);
	fill_with_calls(&random, 1000, 1);
	assert_in_range(round_trip(COUNT), 1, COUNT * 3.1);
	fill_with_calls(&random, 1000, 400);
	assert_in_range(round_trip(COUNT), 1, COUNT * 3.2);
}

static void disturb(struct random *random, struct trace_event *event)
{
	switch (random_below(random, 6)) {
	case 0:
		*event = (struct trace_event){ 0 };
		break;
	case 1:
		*event = event_note(NOTE_VALUE, random_magnitude(random));
		break;
	case 2:
		event->ticks = random_below(random, EVENT_SKIPPED + 1);
		break;
	case 3:
		event->ticks += random_magnitude(random);
		break;
	case 4:
		event->tag ^= random_magnitude(random);
		break;
	default:
		random_fill(random, event, sizeof(*event));
	}
}

static void any_events_survive(void **state)
{
	struct random random = random_seeded(2);

	(void)state;
	for (int round = 0; round < 300; round++) {
		fill_with_calls(&random, 1U << random_below(&random, 17),
				1U << random_below(&random, 11));
		for (uint64_t left = 1U << random_below(&random, 15); left; left--)
			disturb(&random, &events[random_below(&random, COUNT)]);
		round_trip(random_below(&random, COUNT + 1));
	}
}

static void cut_input_is_refused(void **state)
{
	struct random random = random_seeded(3);
	uint32_t count = 200;

	(void)state;
	fill_with_calls(&random, 5000, 3);
	for (uint32_t i = 0; i < count; i += 5)
		disturb(&random, &events[i]);
	for (size_t kept = round_trip(count); kept-- > 0;)
		assert_false(spool_unpack(packed, kept, count, unpacked));
	assert_false(spool_unpack(packed, sizeof(packed), COUNT + 1, unpacked));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(usual_calls_take_few_bytes),
		cmocka_unit_test(any_events_survive),
		cmocka_unit_test(cut_input_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
