#include "patch/module/ranges.h"
#include "base/memory.h"
#include "elf/unwind_table.h"
#include "patch/module/job.h"
#include <string.h>

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)
/* No branch could cross more code than this. An even number of digits ends in the first array. */
#define OFFSET_BITS 32
#define BLOCK_BYTES 256

static void add(struct ranges *ranges, struct range range)
{
	const Elf64_Phdr *segment = object_segment_around(ranges->object, range.start, 1);

	if (segment && segment_is_readable_code(segment))
		ranges->list[ranges->count++] = range;
}

static void sort_by_digit(const struct range *from, struct range *to, size_t count, uintptr_t base,
			  unsigned shift)
{
	uint32_t places[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[((from[i].start - base) >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[((from[i].start - base) >> shift) % DIGITS]++] = from[i];
}

/* libc's qsort would call the program's malloc. */
static void sort(struct ranges *ranges)
{
	struct range *spare = ranges->list + ranges->count;
	uintptr_t base = ranges->object->code_start;

	for (unsigned shift = 0; shift < OFFSET_BITS; shift += 2 * DIGIT_BITS) {
		sort_by_digit(ranges->list, spare, ranges->count, base, shift);
		sort_by_digit(spare, ranges->list, ranges->count, base, shift + DIGIT_BITS);
	}
}

/* gcc may put the nops of -fpatchable-function-entry before the function's unwind record. */
static bool follows_padding(const struct range *last, const struct range *next)
{
	return last->symbol && !last->unwind_record && !next->symbol &&
	       next->start - last->start < last->symbol->bytes &&
	       cpu_is_entry_padding(last->start, next->start);
}

static void merge(struct ranges *ranges)
{
	struct range *last = ranges->list;

	for (const struct range *next = last + 1; next < ranges->list + ranges->count; next++) {
		if (next->start != last->start && !follows_padding(last, next))
			*++last = *next;
		if (next->unwind_record) {
			last->unwind_record = next->unwind_record;
			last->unwind_offset = next->start - last->start;
		}
		if (next->symbol && (!last->symbol || next->symbol->bytes > last->symbol->bytes))
			last->symbol = next->symbol;
	}
	ranges->count = last + 1 - ranges->list;
}

static void measure(const struct ranges *ranges, struct range *range)
{
	const Elf64_Phdr *segment = object_segment_around(ranges->object, range->start, 1);
	uintptr_t limit = ranges->object->load_bias + segment->p_vaddr + segment->p_filesz;
	size_t bytes = range->symbol ? range->symbol->bytes : 0;
	struct frame_rules rules;

	if (range + 1 < ranges->list + ranges->count && range[1].start < limit)
		limit = range[1].start;
	if (!bytes && range->unwind_record && frame_rules_init(&rules, range->unwind_record))
		bytes = rules.code_bytes;
	range->room_bytes = limit - range->start;
	range->own_bytes = bytes < range->room_bytes ? bytes : range->room_bytes;
}

static size_t index_bytes(const struct ranges *ranges)
{
	size_t code_bytes = ranges->object->code_end - ranges->object->code_start;

	return (code_bytes / BLOCK_BYTES + 2) * sizeof(*ranges->by_block);
}

static bool index_blocks(struct ranges *ranges)
{
	uintptr_t start = ranges->object->code_start;
	uint32_t number = 0;

	if (!(ranges->by_block = memory_map_resident(index_bytes(ranges))))
		return false;
	for (size_t i = 0; i < index_bytes(ranges) / sizeof(*ranges->by_block); i++) {
		while (number + 1 < ranges->count &&
		       ranges->list[number + 1].start <= start + i * BLOCK_BYTES)
			number++;
		ranges->by_block[i] = number;
	}
	return true;
}

bool ranges_init(struct ranges *ranges, const struct object *object,
		 const struct patch_request *request)
{
	struct unwind_table table = unwind_table_of(object);
	size_t most = table.count + request->symbol_count + object->segment_count;

	*ranges = (struct ranges){ object, .mapped_bytes = 2 * most * sizeof(struct range) };
	if ((object->code_end - object->code_start) >> OFFSET_BITS ||
	    !(ranges->list = memory_map(ranges->mapped_bytes)))
		return false;
	object_for_each_segment(object, PT_LOAD, segment)
		add(ranges, (struct range){ .start = object->load_bias + segment->p_vaddr });
	for (size_t i = 0; i < table.count; i++)
		add(ranges, (struct range){ .start = unwind_table_start(&table, i),
					    .unwind_record = unwind_table_record(&table, i) });
	for (size_t i = 0; i < request->symbol_count; i++)
		add(ranges, (struct range){ .start = request->symbols[i].address,
					    .symbol = &request->symbols[i] });
	sort(ranges);
	merge(ranges);
	for (size_t i = 0; i < ranges->count; i++)
		measure(ranges, &ranges->list[i]);
	return index_blocks(ranges);
}

void ranges_deinit(struct ranges *ranges)
{
	memory_unmap(ranges->list, ranges->mapped_bytes);
	memory_unmap(ranges->by_block, index_bytes(ranges));
}

const struct range *ranges_find(const struct ranges *ranges, uintptr_t address)
{
	const struct object *object = ranges->object;
	const struct range *first = ranges->list;
	size_t count = ranges->count;

	if (address - object->code_start < object->code_end - object->code_start) {
		const uint32_t *block =
			&ranges->by_block[(address - object->code_start) / BLOCK_BYTES];

		first += block[0];
		count = block[1] - block[0] + 1;
	}
	for (; count > 1; count -= count / 2)
		if (first[count / 2].start <= address)
			first += count / 2;
	return first;
}

bool range_is_cold(const struct range *range)
{
	for (const char *at = range->symbol ? range->symbol->name : ""; *at; at++)
		if (*at == '.' && strncmp(at, COLD_SUFFIX, strlen(COLD_SUFFIX)) == 0)
			return true;
	return false;
}
