#include "elf/return_site.h"
#include "arch/arch.h"
#include "elf/unwind_table.h"

#define MAX_FUNCTIONS_TRIED 4096

static uintptr_t find_in_function(const struct object *object, uintptr_t start,
				  const uint8_t *record)
{
	struct frame_rules rules;

	if (!frame_rules_init(&rules, record) || rules.has_handlers)
		return 0;

	/* The search reads the byte after the function too. */
	const Elf64_Phdr *segment = object_segment_around(object, start, rules.code_bytes + 1);
	uintptr_t found = 0;

	if (!segment || !segment_is_readable_code(segment))
		return 0;
	for (struct unwind_row row = { 0 }; !found && frame_rules_next_row(&rules, start, &row);)
		found = arch_find_described_return(&row);
	return found;
}

uintptr_t return_site_find(const struct object *object)
{
	struct unwind_table table = unwind_table_of(object);
	uintptr_t found = 0;

	for (size_t i = 0; !found && i < table.count && i < MAX_FUNCTIONS_TRIED; i++)
		found = find_in_function(object, unwind_table_start(&table, i),
					 unwind_table_record(&table, i));
	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;

		if (!found && segment_is_readable_code(segment))
			found = arch_find_return(start, start + segment->p_filesz);
	}
	return found;
}
