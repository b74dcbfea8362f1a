#include "base/array.h"
#include "base/map.h"
#include "support/random.h"
#include "support/unit.h"

static void a_value_is_replaced_not_added_again(void **state)
{
	(void)state;
	static uint64_t expected[30000];
	struct random random = random_seeded(1);
	AUTO_MAP struct map map = { 0 };
	size_t distinct = 0;

	for (uint64_t value = 1; value < 200000; value++) {
		uint32_t index = random_below(&random, COUNT_OF(expected));

		assert_int_equal(map_get(&map, map_pair(index, 7)), expected[index]);
		distinct += !expected[index];
		map_set(&map, map_pair(index, 7), expected[index] = value);
	}
	assert_int_equal(map.table.count, distinct);
}

static void no_addition_copies_much(void **state)
{
	AUTO_MAP struct map map = { 0 };
	size_t growing_additions = 0;

	(void)state;
	for (uint64_t key = 1; key < 100000; key++) {
		const struct word_table before = map.table;

		map_set(&map, key, key);

		bool has_grown = map.table.mask != before.mask;

		assert_in_range((has_grown ? before.mask + 1 : map.table.copied) - before.copied, 0,
				1024);
		growing_additions += map.table.larger != NULL;
	}
	assert_true(growing_additions > 100);
	for (uint64_t key = 1; key < 100000; key++)
		assert_int_equal(map_get(&map, key), key);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_is_replaced_not_added_again),
		cmocka_unit_test(no_addition_copies_much),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
