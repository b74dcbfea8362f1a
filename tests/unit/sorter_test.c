#include "base/sorter.h"
#include "support/random.h"
#include "support/unit.h"

#define MOST_ITEMS 2000

static int compare_words(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool expect_next(void *cursor, const void *item)
{
	const uint64_t **next = cursor;

	assert_int_equal(*(const uint64_t *)item, *(*next)++);
	return true;
}

static void it_agrees_with_qsort(void **state)
{
	struct random random = random_seeded(1);
	uint64_t items[MOST_ITEMS];

	(void)state;
	for (int round = 0; round < 300; round++) {
		size_t count = random_below(&random, round % 2 ? MOST_ITEMS : 10);
		struct sorter sorter = { .item_bytes = sizeof(*items),
					 .batch_items = 4 + random_below(&random, 300),
					 .compare = compare_words,
					 .limit = round % 3 ? random_below(&random, count + 2) : 0,
					 .wants_last = random_below(&random, 2) };
		size_t wanted = sorter.limit && sorter.limit < count ? sorter.limit : count;
		const uint64_t *first = sorter.wants_last ? &items[count - wanted] : items;
		const uint64_t *next = first;

		for (size_t i = 0; i < count; i++) {
			items[i] = random_magnitude(&random);
			assert_null(sorter_add(&sorter, &items[i]));
		}
		qsort(items, count, sizeof(*items), compare_words);
		assert_null(sorter_drain(&sorter, expect_next, &next));
		assert_int_equal(next - first, wanted);
		sorter_deinit(&sorter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(it_agrees_with_qsort) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
