#include "base/array.h"
#include "base/map.h"
#include "support/random.h"
#include "support/unit.h"

static void a_value_is_replaced_not_added_again(void **state)
{
	(void)state;
	static uint64_t expected[3000];
	struct random random = random_seeded(1);
	AUTO_MAP struct map map = { 0 };
	size_t distinct = 0;

	for (uint64_t value = 1; value < 20000; value++) {
		uint32_t index = random_below(&random, COUNT_OF(expected));

		assert_int_equal(map_get(&map, map_pair(index, 7)), expected[index]);
		distinct += !expected[index];
		map_set(&map, map_pair(index, 7), expected[index] = value);
	}
	assert_int_equal(map.table.count, distinct);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_value_is_replaced_not_added_again) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
