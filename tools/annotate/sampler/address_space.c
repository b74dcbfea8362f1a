#include "annotate/sampler/address_space.h"
#include <string.h>

static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
	size_t low = 0;

	for (size_t high = space->mappings.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings.items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void splice_mappings(struct address_space *space, size_t first, size_t end,
			    const struct code_mapping *pieces, size_t count)
{
	size_t following = space->mappings.count - end;

	if (!count && first == end)
		return;
	while (space->mappings.count < first + count + following)
		ARRAY_ADD(&space->mappings, (struct code_mapping){ 0 });

	struct code_mapping *items = space->mappings.items;

	memmove(items + first + count, items + end, following * sizeof(*items));
	memcpy(items + first, pieces, count * sizeof(*items));
	space->mappings.count = first + count + following;
}

void address_space_map(struct address_space *space, struct code_mapping mapping)
{
	const struct code_mapping *old = space->mappings.items;
	size_t first = first_ending_after(space, mapping.start);
	size_t end = first;
	struct code_mapping pieces[3];
	size_t count = 0;

	while (end < space->mappings.count && old[end].start < mapping.end)
		end++;
	if (first < end && old[first].start < mapping.start) {
		pieces[count] = old[first];
		pieces[count++].end = mapping.start;
	}
	if (mapping.file)
		pieces[count++] = mapping;
	if (first < end && old[end - 1].end > mapping.end) {
		pieces[count] = old[end - 1];
		pieces[count].file_offset += mapping.end - old[end - 1].start;
		pieces[count++].start = mapping.end;
	}
	splice_mappings(space, first, end, pieces, count);
}

const struct code_mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);

	return at < space->mappings.count && space->mappings.items[at].start <= address
		       ? &space->mappings.items[at]
		       : NULL;
}

const struct code_mapping *address_space_below(const struct address_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);

	return at ? &space->mappings.items[at - 1] : NULL;
}
