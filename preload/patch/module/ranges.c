#include "patch/module/ranges.h"
#include "base/memory.h"
#include "elf/unwind_table.h"
#include "patch/module/job.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)
/* No branch could cross more code than this. An even number of digits ends in the first array. */
#define OFFSET_BITS 32

static void add(struct regions *regions, struct region region)
{
	const Elf64_Phdr *segment = object_segment_around(regions->object, region.start, 1);

	if (segment && segment_is_readable_code(segment))
		regions->list[regions->count++] = region;
}

static void sort_by_digit(const struct region *from, struct region *to, size_t count,
			  uintptr_t base, unsigned shift)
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
static void sort(struct regions *regions)
{
	struct region *spare = regions->list + regions->count;
	uintptr_t base = regions->object->code_start;

	for (unsigned shift = 0; shift < OFFSET_BITS; shift += 2 * DIGIT_BITS) {
		sort_by_digit(regions->list, spare, regions->count, base, shift);
		sort_by_digit(spare, regions->list, regions->count, base, shift + DIGIT_BITS);
	}
}

/* gcc may put the nops of -fpatchable-function-entry before the function's unwind record. */
static bool follows_padding(const struct region *last, const struct region *next)
{
	return last->symbol && !last->unwind_record && !next->symbol &&
	       next->start - last->start < last->symbol->bytes &&
	       cpu_is_entry_padding(last->start, next->start);
}

static void merge(struct regions *regions)
{
	struct region *last = regions->list;

	for (const struct region *next = last + 1; next < regions->list + regions->count; next++) {
		if (next->start != last->start && !follows_padding(last, next))
			*++last = *next;
		if (next->unwind_record) {
			last->unwind_record = next->unwind_record;
			last->unwind_offset = next->start - last->start;
		}
		if (next->symbol && (!last->symbol || next->symbol->bytes > last->symbol->bytes))
			last->symbol = next->symbol;
	}
	regions->count = last + 1 - regions->list;
}

bool regions_init(struct regions *regions, const struct object *object,
		  const struct patch_request *request)
{
	struct unwind_table table = unwind_table_of(object);
	size_t most = table.count + request->symbol_count + object->segment_count;

	*regions = (struct regions){ object, .mapped_bytes = 2 * most * sizeof(struct region) };
	if ((object->code_end - object->code_start) >> OFFSET_BITS ||
	    !(regions->list = memory_map(regions->mapped_bytes)))
		return false;
	object_for_each_segment(object, PT_LOAD, segment)
		add(regions, (struct region){ .start = object->load_bias + segment->p_vaddr });
	for (size_t i = 0; i < table.count; i++)
		add(regions, (struct region){ .start = unwind_table_start(&table, i),
					      .unwind_record = unwind_table_record(&table, i) });
	for (size_t i = 0; i < request->symbol_count; i++)
		add(regions, (struct region){ .start = request->symbols[i].address,
					      .symbol = &request->symbols[i] });
	sort(regions);
	merge(regions);
	return true;
}

void regions_deinit(struct regions *regions)
{
	memory_unmap(regions->list, regions->mapped_bytes);
}

const struct region *regions_find(const struct regions *regions, uintptr_t address)
{
	const struct region *first = regions->list;

	for (size_t count = regions->count; count > 1; count -= count / 2)
		if (first[count / 2].start <= address)
			first += count / 2;
	return first;
}

uintptr_t region_limit(const struct regions *regions, const struct region *region)
{
	const Elf64_Phdr *segment = object_segment_around(regions->object, region->start, 1);
	uintptr_t end = regions->object->load_bias + segment->p_vaddr + segment->p_filesz;

	return region + 1 < regions->list + regions->count && region[1].start < end
		       ? region[1].start
		       : end;
}

uintptr_t region_end(const struct regions *regions, const struct region *region)
{
	size_t room = region_limit(regions, region) - region->start;
	size_t bytes = region->symbol ? region->symbol->bytes : 0;
	struct frame_rules rules;

	if (!bytes && region->unwind_record && frame_rules_init(&rules, region->unwind_record))
		bytes = rules.code_bytes;
	return region->start + (bytes < room ? bytes : room);
}
