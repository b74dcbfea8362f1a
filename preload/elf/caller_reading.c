#include "elf/caller_reading.h"
#include "elf/objects.h"
#include "elf/unwind_table.h"
#include "shared/text/span.h"

/* Chains of tail calls are short. The nearest are followed first. */
#define MAX_FUNCTIONS_READ 32
/* How much is read of a function that has neither an unwind record nor a size. */
#define GUESSED_BYTES 256

struct function {
	const struct object *object;
	uintptr_t start;
	uintptr_t end;
	bool is_described;
};

struct search {
	struct function functions[MAX_FUNCTIONS_READ];
	unsigned count;
};

/*
 * glibc's readers have hooks or return through the address, and an unwinder passes through our
 * stubs.
 */
static bool is_provided_for(const struct object *object, const char *name)
{
	return object == objects_own() || object_is_glibc(object) ||
	       (name && span_starts_with(span_of(name), "_Unwind_"));
}

static size_t described_bytes(const struct object *object, uintptr_t address, bool *is_covered)
{
	struct unwind_table table = unwind_table_of(object);
	struct frame_rules rules;
	uintptr_t start = unwind_table_find(&table, address, &rules);

	*is_covered = start;
	return start == address ? rules.code_bytes : 0;
}

/*
 * `name` may be NULL. Code that no record describes is taken to have `other_bytes`, if no symbol
 * says.
 */
static void add(struct search *search, const struct object *object, const char *name,
		uintptr_t address, size_t other_bytes)
{
	uintptr_t limit = object_code_around(object, address).end;

	if (!limit || search->count == MAX_FUNCTIONS_READ || is_provided_for(object, name))
		return;
	for (unsigned i = 0; i < search->count; i++)
		if (search->functions[i].start == address)
			return;

	bool is_covered;
	size_t bytes = described_bytes(object, address, &is_covered);
	bool is_described = bytes;
	const Elf64_Sym *symbol =
		name && !bytes ? dynamic_find_function(&object->dynamic, name, address) : NULL;

	if (symbol && !symbol_is_indirect(symbol))
		bytes = symbol->st_size;
	if (!bytes && !is_covered)
		bytes = other_bytes;
	if (bytes)
		search->functions[search->count++] =
			(struct function){ object, address,
					   bytes < limit - address ? address + bytes : limit,
					   is_described };
}

static bool add_export(struct search *search, const struct object *object, const char *name)
{
	const Elf64_Sym *symbol = dynamic_find_function(&object->dynamic, name, 0);

	if (symbol && !symbol_is_indirect(symbol))
		add(search, object, name, object->load_bias + symbol->st_value, GUESSED_BYTES);
	return symbol;
}

/*
 * A slot may be unresolved, or hold a stub. Its name is then looked up in the objects that cannot
 * be unloaded meanwhile.
 */
static void add_behind_slot(struct search *search, const struct object *user, uintptr_t slot)
{
	uintptr_t value = *(const uintptr_t *)slot;
	const struct object *holder = objects_find_readable_code(value);
	const char *name = dynamic_slot_name(&user->dynamic, slot);

	if (holder && (!name || (holder != user && holder != objects_own()))) {
		add(search, holder, name, value, name ? GUESSED_BYTES : 0);
	} else if (name) {
		objects_for_each(object)
			if (object->is_permanent && add_export(search, object, name))
				return;
		add_export(search, user, name);
	}
}

/* Where there are records, bytes that only look like a jump would have to hit the start of one. */
static void add_jump_targets(struct search *search, struct function from)
{
	for (uintptr_t at = from.start; at < from.end; at++) {
		struct arch_branch jump = arch_jump_at(at, from.end);

		if ((!jump.target && !jump.slot) ||
		    jump.target - from.start < from.end - from.start)
			continue;

		uintptr_t slot = object_slot_behind(from.object, jump);

		if (slot)
			add_behind_slot(search, from.object, slot);
		else
			add(search, from.object, NULL, jump.target,
			    from.is_described ? 0 : GUESSED_BYTES);
	}
}

static bool reads_return_address(struct function function)
{
	struct unwind_table table = unwind_table_of(function.object);
	struct frame_rules rules;

	if (!function.is_described || !unwind_table_find(&table, function.start, &rules))
		return arch_may_read_return_address(function.start, function.end);
	for (struct unwind_row row = { 0 }; frame_rules_next_row(&rules, function.start, &row) &&
					    row.function_end <= function.end;)
		if (arch_row_reads_return_address(&row))
			return true;
	return false;
}

static bool finds_reader(struct search *search)
{
	for (unsigned i = 0; i < search->count; i++) {
		if (reads_return_address(search->functions[i]))
			return true;
		add_jump_targets(search, search->functions[i]);
	}
	return false;
}

bool function_reads_caller(const struct object *object, const char *name, uintptr_t address)
{
	struct search search = { .count = 0 };

	add(&search, object, name, address, GUESSED_BYTES);
	return finds_reader(&search);
}

bool code_jumps_to_caller_reader(const struct object *object, uintptr_t start, uintptr_t end)
{
	struct search search = { .count = 0 };

	add_jump_targets(&search, (struct function){ object, start, end, .is_described = true });
	return finds_reader(&search);
}
