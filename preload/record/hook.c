#include "record/hook.h"
#include "base/critical.h"
#include "elf/objects.h"
#include "record/site.h"
#include <string.h>

#define CALLER_ARGUMENT 4
#define DEFINITION_ARGUMENT 5

#define FILTER_BYTES 4
#define FILTER_SIZE 1024

__thread const struct definition *hook_wide_definition;

static const struct hook *hooks;
static size_t hook_count;
static bool filter[FILTER_SIZE];

static unsigned filter_index(const char *name)
{
	unsigned hash = 0;

	for (int i = 0; i < FILTER_BYTES && name[i]; i++)
		hash = hash * 31 + (uint8_t)name[i];
	return hash % FILTER_SIZE;
}

void hook_set_table(const struct hook *table, size_t count)
{
	hooks = table;
	hook_count = count;
	for (size_t i = 0; i < count; i++)
		filter[filter_index(hooks[i].name)] = true;
}

/* This sees the name of every relocation, so most must be turned away at a glance. */
const struct hook *hook_find(const char *name)
{
	if (!filter[filter_index(name)])
		return NULL;
	for (size_t i = 0; i < hook_count; i++)
		if (name[1] == hooks[i].name[1] && strcmp(name, hooks[i].name) == 0)
			return &hooks[i];
	return NULL;
}

static bool names_look_up(const struct dynamic *dynamic, const Elf64_Rela *relocations,
			  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const char *name =
			dynamic_name(dynamic, dynamic_symbol_of(dynamic, &relocations[i]));

		if (strcmp(name, "dlsym") == 0 || strcmp(name, "dlvsym") == 0)
			return true;
	}
	return false;
}

bool hook_may_look_up(const struct dynamic *dynamic)
{
	return names_look_up(dynamic, dynamic->call_relocations, dynamic->call_count) ||
	       names_look_up(dynamic, dynamic->relocations + dynamic->relative_count,
			     dynamic->relocation_count - dynamic->relative_count);
}

const struct hook *hook_of(const char *name, const struct object *definer)
{
	const struct hook *hook = hook_find(name);

	if (!hook || hook->owner == HOOK_ANYWHERE)
		return hook;
	if (!definer)
		return NULL;
	if (definer == objects_libc() || object_is_glibc(definer))
		return hook;

	/* Only an object that came with the program can stand in front of libc. */
	bool interposes = definer->is_permanent &&
			  (hook->owner == HOOK_IN_LOADER || hook_may_look_up(&definer->dynamic));

	return interposes ? hook : NULL;
}

enum hook_verdict hook_before(const struct hook *hook, const struct probe_frame *frame)
{
	return hook->before && !critical_is_active() ? hook->before(frame) : HOOK_MAY_BYPASS;
}

void hook_after_entry(const struct hook *hook, const struct probe_frame *frame)
{
	if (hook->after_entry && !critical_is_active())
		hook->after_entry(frame);
}

void hook_prepare_stand_in(const struct definition *definition, struct probe_frame *frame)
{
	if (definition->hook->wide_stand_in)
		hook_wide_definition = definition;
	if (!definition->hook->stand_in)
		return;
	frame->arguments[CALLER_ARGUMENT] = site_true_caller(arch_return_address(frame));
	frame->arguments[DEFINITION_ARGUMENT] = (uintptr_t)definition;
}
