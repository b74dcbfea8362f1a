#include "patch/patch_rules.h"
#include "base/memory.h"
#include "elf/objects.h"
#include "elf/unwind_table.h"
#include "patch/patches.h"
#include "shared/select/pattern.h"
#include "shared/text/span.h"
#include "shared/text/text.h"

#define COMPLETE_DESTRUCTOR "D1Ev"
#define BASE_DESTRUCTOR "D2Ev"
/* The second half of a split function, or the destructor of a class less its virtual bases. */
static bool may_continue(const char *name)
{
	struct span source = span_over(name, pattern_symbol_bytes(name));

	return symbol_is_part(name) || span_take_suffix(&source, BASE_DESTRUCTOR);
}

static bool is_first_half(const char *first, const char *second)
{
	struct span one = span_over(first, pattern_symbol_bytes(first));
	struct span other = span_over(second, pattern_symbol_bytes(second));

	if (span_equals(one, other))
		return symbol_is_part(second) && !symbol_is_part(first);
	return span_take(&one, "_Z") && span_take(&other, "_Z") &&
	       span_take_suffix(&one, COMPLETE_DESTRUCTOR) &&
	       span_take_suffix(&other, BASE_DESTRUCTOR) && span_equals(one, other);
}

static bool continues_call(const struct definition *definition, uintptr_t from)
{
	if (!patches_of(definition->definer) || !may_continue(definition->name))
		return false;

	const struct candidates *candidates = &definition->definer->patches->candidates;

	for (const struct patch_target *at = candidates->targets;
	     at < candidates->targets + candidates->count; at++)
		if (from - at->symbol.address < at->symbol.bytes)
			return !at->refusal && is_first_half(at->symbol.name, definition->name);
	return false;
}

static bool keeps_return_address(uintptr_t return_address)
{
	if (site_of_stub(return_address))
		return false;

	const struct object *caller = objects_find_readable_code(return_address - 1);

	if (!caller)
		return true;
	if (!patches_of(caller) || !caller->patches->result.describes_functions)
		return false;

	struct unwind_table table = unwind_table_of(caller);

	return !unwind_table_find(&table, return_address - 1, &(struct frame_rules){ 0 });
}

/* The same for both halves of a function, and never 0. */
static uint64_t whole_key(const char *name)
{
	struct span source = span_over(name, pattern_symbol_bytes(name));

	if (!span_take_suffix(&source, BASE_DESTRUCTOR))
		span_take_suffix(&source, COMPLETE_DESTRUCTOR);
	return text_hash(TEXT_HASH_SEED, source.at, span_bytes(source)) | 1;
}

/* Those are the functions that have a second half and something else. */
void patch_rules_list_split(struct patches *patches)
{
	const struct patch_target *first = patches->candidates.targets;
	const struct patch_target *end = first + patches->candidates.count;
	struct word_table second_halves;
	bool has_room = true;

	word_table_init(&second_halves);
	word_table_deinit(&patches->split, &memory_scratch);
	for (const struct patch_target *at = first; at < end && has_room; at++)
		if (may_continue(at->symbol.name) &&
		    !word_table_find(&second_halves, whole_key(at->symbol.name)))
			has_room = word_table_add(&second_halves, &memory_scratch,
						  whole_key(at->symbol.name), at->symbol.address);
	for (const struct patch_target *at = first; at < end && has_room && second_halves.count;
	     at++) {
		uint64_t key = whole_key(at->symbol.name);
		uintptr_t half = word_table_find(&second_halves, key);

		if (half && half != at->symbol.address && !word_table_find(&patches->split, key))
			has_room = word_table_add(&patches->split, &memory_scratch, key, true);
	}
	word_table_deinit(&second_halves, &memory_scratch);
	patches->knows_split = has_room;
}

static bool is_split(const struct definition *definition)
{
	struct patches *patches = patches_of(definition->definer);

	return !patches || !patches->knows_split ||
	       word_table_find(&patches->split, whole_key(definition->name));
}

const struct patch_rules patch_rules = { continues_call, keeps_return_address, is_split };
