#include "symbols/code_ranges.h"

static int compare_ranges(const void *left_range, const void *right_range)
{
	const struct code_range *left = left_range;
	const struct code_range *right = right_range;

	return COMPARE(left->start, right->start) ?: COMPARE(left->preference, right->preference);
}

void code_ranges_sort(code_range_array *ranges)
{
	ARRAY_SORT(ranges, compare_ranges);
}

size_t code_ranges_count_up_to(const code_range_array *ranges, uint64_t address)
{
	size_t low = 0;
	size_t high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address)
{
	size_t count = code_ranges_count_up_to(ranges, address);

	return count && address < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}
