#include "export/lanes.h"
#include "support/random.h"
#include "support/unit.h"

#define SLICES 600
#define MAX_DEPTH 6
#define MAX_STACKS 5

struct placed {
	struct slice slice;
	size_t lane;
};

/* Runs stacks in turn at random, and places each call as it ends. Returns the most lanes used. */
static size_t run_stacks(struct random *random, unsigned stack_count, struct placed placed[SLICES])
{
	int64_t starts[MAX_STACKS][MAX_DEPTH + 1] = { 0 };
	unsigned depths[MAX_STACKS] = { 0 };
	struct lanes lanes = { 0 };
	int64_t now = 0;

	for (size_t count = 0; count < SLICES;) {
		unsigned stack = random_below(random, stack_count);
		unsigned *depth = &depths[stack];

		now += (int64_t)random_below(random, 3);
		if (!*depth || (*depth < MAX_DEPTH && random_below(random, 2))) {
			starts[stack][++*depth] = now;
			continue;
		}

		struct slice slice = { starts[stack][(*depth)--], now };

		placed[count++] =
			(struct placed){ slice, lanes_place(&lanes, slice, starts[stack][*depth]) };
		assert_true(stack_count > 1 || lanes.outermost.count <= MAX_DEPTH);
	}

	size_t used = 1 + lanes.sides.count;

	lanes_deinit(&lanes);
	return used;
}

static void assert_none_cross(const struct placed placed[SLICES])
{
	for (const struct placed *one = placed; one < placed + SLICES; one++)
		for (const struct placed *other = placed; other < placed + SLICES; other++)
			assert_false(one->lane == other->lane &&
				     one->slice.start < other->slice.start &&
				     other->slice.start < one->slice.end &&
				     one->slice.end < other->slice.end);
}

static void calls_of_one_stack_share_a_lane(void **state)
{
	struct random random = random_seeded(1);
	struct placed placed[SLICES];

	(void)state;
	for (int round = 0; round < 50; round++)
		assert_int_equal(run_stacks(&random, 1, placed), 1);
}

static void calls_of_coroutines_never_cross_in_a_lane(void **state)
{
	struct random random = random_seeded(2);
	struct placed placed[SLICES];

	(void)state;
	for (unsigned round = 0; round < 20; round++) {
		unsigned stack_count = 2 + round % (MAX_STACKS - 1);

		assert_in_range(run_stacks(&random, stack_count, placed), 2,
				2 * stack_count * MAX_DEPTH);
		assert_none_cross(placed);
	}
}

static void slices_in_any_order_never_cross_in_a_lane(void **state)
{
	struct random random = random_seeded(3);
	struct placed placed[SLICES];
	struct lanes lanes = { 0 };

	(void)state;
	for (size_t i = 0; i < SLICES; i++) {
		int64_t start = (int64_t)(i + random_below(&random, 50));
		struct slice slice = { start, start + (int64_t)random_below(&random, 30) };

		placed[i] = (struct placed){
			slice, lanes_place(&lanes, slice, (int64_t)random_below(&random, SLICES))
		};
	}
	assert_none_cross(placed);
	lanes_deinit(&lanes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(calls_of_one_stack_share_a_lane),
		cmocka_unit_test(calls_of_coroutines_never_cross_in_a_lane),
		cmocka_unit_test(slices_in_any_order_never_cross_in_a_lane),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
