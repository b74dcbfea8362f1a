#include "shared/cpu/counter_page.h"
#include "support/random.h"
#include "support/unit.h"
#include <string.h>

#define WIDTH 48
#define RING_WORDS 16
#define MEMBERS 2

static struct {
	struct perf_event_mmap_page page;
	uint64_t ring[RING_WORDS];
} mapping;

static struct {
	uint64_t value;
	uint32_t counter;
	int reads;
	int interruptions; /* So many reads find the thread rescheduled in their middle. */
} pmu;

static uint64_t read_register(uint32_t counter)
{
	pmu.counter = counter;
	pmu.reads++;
	if (pmu.interruptions > 0) {
		pmu.interruptions--;
		mapping.page.lock += 2;
		mapping.page.offset += 1000;
		mapping.page.index++;
		return 0xdead;
	}
	return pmu.value;
}

static int reset(void **state)
{
	(void)state;
	memset(&mapping, 0, sizeof(mapping));
	memset(&pmu, 0, sizeof(pmu));
	mapping.page.cap_user_rdpmc = true;
	mapping.page.index = 3;
	mapping.page.pmc_width = WIDTH;
	mapping.page.data_offset = offsetof(typeof(mapping), ring);
	mapping.page.data_size = sizeof(mapping.ring);
	return 0;
}

static uint64_t count, idle_ns;

static bool read_page(void)
{
	return counter_page_read(&mapping.page, read_register, &count, &idle_ns);
}

static void count_is_offset_plus_register(void **state)
{
	(void)state;
	mapping.page.offset = 500;
	mapping.page.time_enabled = 90;
	mapping.page.time_running = 70;
	pmu.value = 42;
	assert_true(read_page());
	assert_int_equal(count, 542);
	assert_int_equal(idle_ns, 20);
	assert_int_equal(pmu.counter, 2);
}

/* The kernel starts a register below zero, so that it interrupts as it wraps. */
static void register_of_any_width_is_signed(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	for (int round = 0; round < 10000; round++) {
		unsigned width = 32 + random_below(&random, 33);
		uint64_t left = 1 + random_below(&random, 1ULL << (width - 1));
		uint64_t counted = random_below(&random, left + 1000);
		uint64_t earlier = random_magnitude(&random);

		if (counted >= left && counted - left >= 1ULL << (width - 1))
			continue;
		mapping.page.pmc_width = width;
		mapping.page.offset = (int64_t)(earlier + left);
		pmu.value = (counted - left) & UINT64_MAX >> (64 - width);
		assert_true(read_page());
		assert_int_equal(count, earlier + counted);
	}
}

static void change_in_mid_read_is_retried(void **state)
{
	(void)state;
	pmu.value = 7;
	pmu.interruptions = 2;
	assert_true(read_page());
	assert_int_equal(count, 2007);
	assert_int_equal(pmu.counter, 4);
	assert_int_equal(pmu.reads, 3);
}

static void endless_change_gives_up(void **state)
{
	(void)state;
	pmu.interruptions = 1000;
	assert_false(read_page());
	assert_int_equal(pmu.reads, COUNTER_PAGE_ATTEMPTS);
}

/* Reading it regardless would fault, or give another event's count. */
static void register_is_left_alone_without_index_or_leave(void **state)
{
	(void)state;
	assert_false(counter_page_forbids_reading(&mapping.page));
	mapping.page.index = 0;
	assert_false(read_page());
	/* So it is on an efficiency core, where the event has neither run nor waited. */
	assert_int_equal(mapping.page.time_enabled, mapping.page.time_running);
	assert_false(counter_page_forbids_reading(&mapping.page));
	mapping.page.index = 1;
	mapping.page.cap_user_rdpmc = false;
	assert_false(read_page());
	assert_true(counter_page_forbids_reading(&mapping.page));
	assert_int_equal(pmu.reads, 0);
}

static void write_sample(uint64_t first, uint64_t second)
{
	const uint64_t words[] = { 0, 1 + MEMBERS, 100, 60, 1, first, second };

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		mapping.ring[mapping.page.data_head / sizeof(*words) % RING_WORDS] = words[i];
		mapping.page.data_head += sizeof(*words);
	}
}

static void newest_group_sample_is_read_wherever_it_wraps(void **state)
{
	uint64_t counts[MEMBERS] = { 0 };

	(void)state;
	for (uint64_t i = 0; i < 2ULL * RING_WORDS; i++) {
		uint64_t head = mapping.page.data_head;

		assert_false(
			counter_page_read_group(&mapping.page, head, MEMBERS, counts, &idle_ns));
		write_sample(i, 3 * i);
		assert_true(
			counter_page_read_group(&mapping.page, head, MEMBERS, counts, &idle_ns));
		assert_int_equal(counts[0], i);
		assert_int_equal(counts[1], 3 * i);
		assert_int_equal(idle_ns, 40);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(count_is_offset_plus_register, reset),
		cmocka_unit_test_setup(register_of_any_width_is_signed, reset),
		cmocka_unit_test_setup(change_in_mid_read_is_retried, reset),
		cmocka_unit_test_setup(endless_change_gives_up, reset),
		cmocka_unit_test_setup(register_is_left_alone_without_index_or_leave, reset),
		cmocka_unit_test_setup(newest_group_sample_is_read_wherever_it_wraps, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
