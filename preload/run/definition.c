#include "run/definition.h"
#include "base/critical.h"
#include "base/memory.h"
#include "elf/caller_reading.h"
#include "elf/objects.h"
#include "run/catalog.h"
#include "run/process.h"
#include "run/run.h"
#include "shared/format/value_type.h"
#include <string.h>

static bool returns_twice(const char *name)
{
	static const char *const names[] = { "setjmp", "sigsetjmp", "vfork", "getcontext" };

	while (*name == '_')
		name++;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (*name == *names[i] && strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static void plan_values(struct definition *definition)
{
	const struct object *definer = definition->definer;
	struct value_subject subject = {
		.symbol = definition->name,
		.object_path = definer ? definer->path : NULL,
		.address = definer ? definition->address - definer->load_bias : 0,
		/* Some of its functions are resolved to code in the vDSO. */
		.is_glibc = !definer || object_is_glibc(definer),
		.is_patched = definition->flags & DEFINITION_PATCHED,
	};
	struct value_plan plan;

	definition->value_source = value_plan_make(run.args, subject, &plan);
	if (!value_is_tuple(definition->value_source))
		return;

	struct value_plan *kept = memory_keep(sizeof(plan));

	if (kept)
		*kept = plan;
	else
		definition->value_source = VALUE_SOURCE_NONE;
	definition->value_plan = kept;
}

void definition_describe(struct definition *definition)
{
	definition->flags |= returns_twice(definition->name) ? DEFINITION_RETURNS_TWICE : 0;
	definition->has_stacks =
		run.stack_patterns.selects &&
		pattern_list_next_match(&run.stack_patterns, NULL, definition->name,
					definition->definer ? definition->definer->path : NULL);
	if (run.args[0])
		plan_values(definition);
}

static bool examine(const struct definition *definition)
{
	uintptr_t address = definition->address;

	if (!definition->definer || definition->flags & DEFINITION_REGION)
		return false;
	if (definition->patch_rules)
		return code_jumps_to_caller_reader(definition->definer, address,
						   address + definition->patched_bytes);
	return function_reads_caller(definition->definer, definition->name, address);
}

bool definition_reads_caller(struct definition *definition)
{
	if (!definition->is_examined && examine(definition))
		definition->reads_caller = true;
	definition->is_examined = true;
	return definition->reads_caller;
}

static void add_to_catalog(void *definition)
{
	lock_take(LOCK_CATALOG);
	catalog_definition(definition);
	lock_release(LOCK_CATALOG);
}

void definition_make_countable(struct definition *definition)
{
	if (!definition->record && !critical_is_active())
		critical_run(add_to_catalog, definition);
}

void definition_count_unlogged(struct definition *definition, enum trace_cause cause)
{
	definition_make_countable(definition);
	if (!definition_try_count(definition, cause))
		run_count_loss(LOSS_CALLS, 1);
}

bool definition_try_count(const struct definition *definition, enum trace_cause cause)
{
	struct trace_definition *record = __atomic_load_n(&definition->record, __ATOMIC_ACQUIRE);
	uint8_t flag = cause << DEFINITION_CAUSE_SHIFT;

	if (!record || !process_has_its_catalog())
		return false;
	if (!(record->record.flags & flag))
		__atomic_fetch_or(&record->record.flags, flag, __ATOMIC_RELAXED);
	__atomic_add_fetch(&record->unlogged_calls, 1, __ATOMIC_RELAXED);
	return true;
}
