#include "patch/candidates.h"
#include "base/memory.h"
#include "choose/patch_policy.h"
#include "elf/code_facts.h"
#include "elf/object_scan.h"
#include "elf/unwind_table.h"
#include "run/run.h"
#include "shared/select/pattern.h"
#include <string.h>

#define COLD_SUFFIX ".cold"
#define PART_SUFFIX ".part."

bool symbol_is_part(const char *name)
{
	for (name += pattern_symbol_bytes(name); *name; name++)
		if (strncmp(name, PART_SUFFIX, strlen(PART_SUFFIX)) == 0)
			return true;
	return false;
}

bool symbol_names_function(const struct object *object, const struct symbol *symbol)
{
	if (!symbol_is_function(symbol->entry) || !object_holds_code(object, symbol->address))
		return false;
	for (const char *at = symbol->name; *at; at++)
		if (*at == '@' ||
		    (*at == '.' && strncmp(at, COLD_SUFFIX, strlen(COLD_SUFFIX)) == 0))
			return false;
	return true;
}

struct patch_target *candidates_at(const struct candidates *candidates, uintptr_t address)
{
	uint64_t number = word_table_find(&candidates->by_address, address);

	return number ? &candidates->targets[number - 1] : NULL;
}

static size_t mapped_bytes(const struct candidates *candidates)
{
	return candidates->capacity * (sizeof(struct patch_target) + sizeof(struct candidate));
}

/* Room for every symbol, of which only what is used takes memory. */
static bool reserve(struct candidates *candidates)
{
	if (!candidates->targets && (candidates->targets = memory_map(mapped_bytes(candidates))))
		candidates->details = (void *)(candidates->targets + candidates->capacity);
	return candidates->targets;
}

static bool add(struct candidates *candidates, const struct symbol *symbol, enum policy_wish wish)
{
	const struct object *object = candidates->object;
	struct patch_target *target = candidates_at(candidates, symbol->address);

	if (!target) {
		if (!reserve(candidates) ||
		    !word_table_add(&candidates->by_address, &memory_scratch, symbol->address,
				    candidates->count + 1))
			return false;
		target = &candidates->targets[candidates->count++];
	}

	struct candidate *detail = &candidates->details[target - candidates->targets];
	/* Of a function's aliases, people know the one without underscores. */
	uint8_t rank = 2 * wish + (symbol->name[0] != '_');

	if (rank > detail->name_rank) {
		detail->name_rank = rank;
		target->symbol = (struct code_symbol){ symbol->address, symbol->entry->st_size,
						       symbol->name };
		detail->asks_for_patch = wish >= WISH_PATCH;
		detail->is_exported = symbol->is_exported;
	}
	if (!target->refusal)
		target->refusal = policy_refusal(object, symbol);
	return true;
}

/* Slots see all the calls of a library's indirect function, unless the library hides it. */
static bool is_left_to_slots(const struct object *object, const struct symbol *symbol)
{
	return symbol_is_indirect(symbol->entry) && !object->is_executable &&
	       dynamic_find_function(&object->dynamic, symbol->name, 0);
}

static bool is_excluded_by_address(const struct object *object, const struct symbol *symbol)
{
	return run.patterns.has_addresses &&
	       pattern_list_excludes_address(&run.patterns, symbol->address - object->load_bias,
					     object->path);
}

static bool is_excluded_by_name(const struct object *object, const struct symbols *symbols,
				uintptr_t address)
{
	if (pattern_index_is_empty(&run.patterns.exclusions))
		return false;
	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);)
		if (symbol.address == address && symbol_is_function(symbol.entry) &&
		    pattern_list_excludes(&run.patterns, symbol.name, object->path))
			return true;
	return false;
}

/* A function that is selected by an address has that for its name. Unwind tables give its bounds.
 */
static bool add_by_address(struct candidates *candidates, const struct symbols *symbols,
			   const struct pattern *pattern)
{
	const struct object *object = candidates->object;
	struct unwind_table table = unwind_table_of(object);
	struct frame_rules rules;
	uintptr_t address = object->load_bias + pattern->address;

	if (!pattern->address || !object_holds_code(object, address) ||
	    policy_wish(object, pattern->plain) < WISH_PATCH)
		return true;

	uintptr_t start = unwind_table_find(&table, address, &rules);
	Elf64_Sym entry = { .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
			    .st_size = start ? rules.code_bytes : 0 };
	struct symbol symbol = { .entry = &entry, .name = pattern->plain, .address = start };

	return !start || candidates_at(candidates, start) ||
	       is_excluded_by_address(object, &symbol) ||
	       is_excluded_by_name(object, symbols, start) || add(candidates, &symbol, WISH_PATCH);
}

static bool add_addresses(struct candidates *candidates, const struct symbols *symbols)
{
	for (size_t i = 0; i < run.patterns.count; i++)
		if (!add_by_address(candidates, symbols, &run.patterns.patterns[i]))
			return false;
	/* What must not be patched under its name must not be under its address either. */
	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);) {
		struct patch_target *target = candidates_at(candidates, symbol.address);

		if (!target || target->refusal || !symbol_is_function(symbol.entry))
			continue;
		target->refusal = symbol_names_function(candidates->object, &symbol) ||
						  strchr(symbol.name, '@')
					  ? policy_refusal(candidates->object, &symbol)
					  : "it is only the rarely used part of another function";
	}
	return true;
}

static void mark_branch(void *context, const struct branch *branch)
{
	const struct candidates *candidates = context;
	const struct patch_target *target = candidates_at(candidates, branch->target);

	/* A jump from within is a loop. */
	if (target && (branch->is_call || branch->end - 1 - branch->target >= target->symbol.bytes))
		candidates->details[target - candidates->targets].is_called_directly = true;
}

static void find_direct_calls(struct candidates *candidates)
{
	const struct object *object = candidates->object;
	bool has_scanned = false;

	for (size_t i = 0; i < candidates->count; i++) {
		const struct code_symbol *symbol = &candidates->targets[i].symbol;
		const Elf64_Phdr *segment = object_segment_around(object, symbol->address, 1);
		struct candidate *detail = &candidates->details[i];

		if (!detail->is_exported || !segment || !segment_is_readable_code(segment))
			continue;
		/*
		 * At a fixed address it counts as having its address taken, and is patched anyway.
		 */
		if (detail->asks_for_patch && !object->load_bias)
			continue;
		if (!has_scanned)
			object_scan_branches(object, mark_branch, candidates);
		has_scanned = true;

		uintptr_t start = object->load_bias + segment->p_vaddr;

		if (!detail->is_called_directly)
			detail->is_called_directly = arch_has_short_jump_to(
				symbol->address, symbol->address + symbol->bytes, start,
				start + segment->p_filesz);
	}
}

bool candidates_init(struct candidates *candidates, struct object *object,
		     const struct symbols *symbols)
{
	*candidates = (struct candidates){
		.object = object,
		.capacity = symbols->exported_count + symbols->table_count + run.patterns.count,
	};
	word_table_init(&candidates->by_address);
	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);) {
		enum policy_wish wish = symbol_is_function(symbol.entry)
						? policy_wish(object, symbol.name)
						: WISH_NONE;

		if (wish != WISH_NONE && symbol_names_function(object, &symbol) &&
		    !is_left_to_slots(object, &symbol) &&
		    !is_excluded_by_address(object, &symbol) && !add(candidates, &symbol, wish))
			return false;
	}
	if (run.patterns.has_addresses && !add_addresses(candidates, symbols))
		return false;
	find_direct_calls(candidates);
	for (size_t i = 0; i < candidates->count; i++) {
		struct patch_target *target = &candidates->targets[i];
		const struct candidate *detail = &candidates->details[i];

		/* A running program may hold pointers to any function, which no slot sees. */
		target->is_wanted =
			detail->asks_for_patch &&
			(run.is_attached || !detail->is_exported || detail->is_called_directly ||
			 code_takes_address(object, target->symbol.address, true));
		candidates->wanted_count += target->is_wanted && !target->refusal;
	}
	return true;
}

void candidates_deinit(struct candidates *candidates)
{
	memory_unmap(candidates->targets, mapped_bytes(candidates));
	word_table_deinit(&candidates->by_address, &memory_scratch);
}
