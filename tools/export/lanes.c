#include "export/lanes.h"
#include <stdbool.h>

/* Returns how many of lane 0's outermost slices start before this time. */
static size_t count_before(const struct lanes *lanes, int64_t time)
{
	size_t low = 0;

	for (size_t high = lanes->outermost.count; low < high;) {
		size_t middle = (low + high) / 2;

		if (lanes->outermost.items[middle].start < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool place_in_main(struct lanes *lanes, struct slice slice, int64_t parent_start)
{
	const struct slice *others = lanes->outermost.items;
	size_t count = lanes->outermost.count;
	size_t earlier = count_before(lanes, slice.start);

	if ((count && others[count - 1].end > slice.end) ||
	    (earlier && others[earlier - 1].end > slice.start))
		return false;

	size_t first_sibling = count_before(lanes, parent_start);

	if (first_sibling < earlier) {
		slice.start = others[first_sibling].start;
		earlier = first_sibling;
	}
	lanes->outermost.count = earlier;
	ARRAY_ADD(&lanes->outermost, slice);
	return true;
}

/* A suspended call's caller usually ends just after it, and then goes around it. */
static bool is_parent_of_last(const struct side_lane *lane, struct slice slice)
{
	return slice.start == lane->last_parent_start && lane->earlier_end <= slice.start &&
	       slice.start <= lane->last.start && lane->last.end <= slice.end;
}

/* The lane after the newest has been idle for longest, so if that is not free, none is. */
static void advance_to_free_side(struct lanes *lanes, int64_t start)
{
	size_t count = lanes->sides.count;
	size_t oldest = count ? lanes->sides.items[lanes->newest_side].next : 0;

	if (count && lanes->sides.items[oldest].last.end <= start) {
		lanes->newest_side = oldest;
		lanes->sides.items[oldest].earlier_end = lanes->sides.items[oldest].last.end;
		return;
	}
	ARRAY_ADD(&lanes->sides, (struct side_lane){ .earlier_end = INT64_MIN, .next = oldest });
	lanes->sides.items[lanes->newest_side].next = count;
	lanes->newest_side = count;
}

size_t lanes_place(struct lanes *lanes, struct slice slice, int64_t parent_start)
{
	if (place_in_main(lanes, slice, parent_start))
		return 0;
	if (!lanes->sides.count ||
	    !is_parent_of_last(&lanes->sides.items[lanes->newest_side], slice))
		advance_to_free_side(lanes, slice.start);

	struct side_lane *lane = &lanes->sides.items[lanes->newest_side];

	lane->last = slice;
	lane->last_parent_start = parent_start;
	return 1 + lanes->newest_side;
}

void lanes_deinit(struct lanes *lanes)
{
	ARRAY_FREE(&lanes->outermost);
	ARRAY_FREE(&lanes->sides);
}
