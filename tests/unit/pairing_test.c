#include "annotate/pairing.h"
#include "support/random.h"
#include "support/unit.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define LONGEST 5000

static unsigned values[SIDES][LONGEST];

static unsigned score_equal(const void *context, size_t left, size_t right)
{
	(void)context;
	return values[0][left] == values[1][right];
}

/* Checks that each item comes once and in order, and returns how many were paired. */
static size_t count_paired(const size_t counts[SIDES])
{
	AUTO_ARRAY pair_array pairs = { 0 };
	size_t next[SIDES] = { 0 };

	pair_sequences(counts, score_equal, NULL, &pairs);
	ARRAY_EACH(pair, &pairs) {
		for (int side = 0; side < SIDES; side++)
			if (pair->index[side] != UNPAIRED)
				assert_int_equal(pair->index[side], next[side]++);
		if (pair->index[0] != UNPAIRED && pair->index[1] != UNPAIRED)
			assert_true(score_equal(NULL, pair->index[0], pair->index[1]));
	}
	assert_memory_equal(next, counts, sizeof(next));
	return counts[0] + counts[1] - pairs.count;
}

TEST(what_two_builds_have_in_common_is_paired)
{
	struct random generator = random_seeded(1);

	for (int round = 0; round < 200; round++) {
		size_t counts[SIDES] = { 0 };
		size_t common = 0;

		for (unsigned value = round % 50 ? random_below(&generator, 30) : LONGEST; value;
		     value--) {
			bool in_left = random_below(&generator, 4);
			bool in_right = random_below(&generator, 4);

			if (in_left)
				values[0][counts[0]++] = value;
			if (in_right)
				values[1][counts[1]++] = value;
			common += in_left && in_right;
		}
		assert_int_equal(count_paired(counts), common);
	}
}

TEST(sides_of_very_different_lengths_lose_nothing)
{
	static const size_t lengths[] = { 0, 1, 2, 3, 1025, LONGEST };

	for (size_t left = 0; left < COUNT_OF(lengths); left++)
		for (size_t right = 0; right < COUNT_OF(lengths); right++)
			count_paired((size_t[]){ lengths[left], lengths[right] });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_two_builds_have_in_common_is_paired),
		cmocka_unit_test(sides_of_very_different_lengths_lose_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
