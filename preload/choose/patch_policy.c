#include "choose/patch_policy.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "record/hook.h"
#include "run/identity.h"
#include "run/run.h"
#include "shared/select/system_path.h"
#include "shared/text/span.h"
#include "shared/text/text.h"

#define LONGEST_LIBC_NAME_BYTES 64

static bool exports(const struct object *object, const struct pattern *pattern)
{
	char name[LONGEST_LIBC_NAME_BYTES];
	struct text text = text_over(name, sizeof(name));

	text_add_bytes(&text, pattern->name, pattern->name_bytes);
	return object && !text.overflowed && dynamic_find_function(&object->dynamic, name, 0);
}

/* `malloc` must not cost a search of every system library for a static function of that name. */
static bool means_libc(const struct pattern *pattern, const struct object *object)
{
	return path_is_system(object->path) && exports(objects_libc(), pattern) &&
	       !exports(object, pattern);
}

/* `*` must not delay start-up by reading every library. */
static bool wants_findings(const struct pattern *pattern, const struct object *object)
{
	return selection_is_everything(pattern) ? object->is_executable : pattern->is_glob;
}

static bool needs_symbols(const struct pattern *pattern, const struct object *object)
{
	if (pattern->excludes || pattern->owner != pattern ||
	    !pattern_matches_object(pattern, object->path))
		return false;
	if (selection_asks_for_patch(pattern, object))
		return pattern->library || pattern->is_glob || !means_libc(pattern, object);
	return object->is_new_to_run && wants_findings(pattern, object);
}

bool policy_needs_symbols(const struct object *object)
{
	if (object_holds_code(object, (uintptr_t)system_functions.vdso_clock_gettime) ||
	    identity_needs_no_patch(object))
		return false;
	for (size_t i = 0; i < run.patterns.count; i++)
		if (needs_symbols(&run.patterns.patterns[i], object))
			return true;
	return false;
}

enum policy_wish policy_wish(const struct object *object, const char *name)
{
	enum policy_wish wish = WISH_NONE;

	for (const struct pattern *match = NULL;
	     (match = pattern_list_next_match(&run.patterns, match, name, object->path));) {
		enum policy_wish own = !selection_asks_for_patch(match, object) ? WISH_SLOTS
				       : match->is_glob				? WISH_PATCH
							: WISH_PATCH_BY_NAME;

		wish = own > wish ? own : wish;
	}
	return wish;
}

/* Our own calls would be counted. dl_iterate_phdr() takes a mutex. */
static bool is_used_by_us(const struct object *object, const struct symbol *symbol)
{
	static const char *const mutex_functions[] = { "pthread_mutex_lock", "pthread_mutex_unlock",
						       "lll_lock_wait", "lll_lock_wake", NULL };
	const char *name = symbol->name;
	uintptr_t used[sizeof(system_functions) / sizeof(uintptr_t)];

	if (object != objects_libc())
		return false;
	memcpy(used, &system_functions, sizeof(used));
	for (size_t i = 0; i < sizeof(used) / sizeof(*used); i++)
		if (used[i] == symbol->address)
			return true;
	while (*name == '_')
		name++;
	return text_starts_with_any(name, mutex_functions);
}

/* Its stack is walked by return address, so a stub's would stop the collector. */
static bool is_ocaml(const char *name)
{
	return strncmp(name, "caml", strlen("caml")) == 0 && !ascii_is_lower(name[strlen("caml")]);
}

const char *policy_refusal(const struct object *object, const struct symbol *symbol)
{
	const struct hook *hook = symbol->is_exported ? hook_of(symbol->name, object) : NULL;

	if (symbol_is_indirect(symbol->entry))
		return "it only chooses among other functions; name those";
	if (symbol->address == system_functions.auxiliary_value(AT_ENTRY))
		return "it is entered without a call";
	if (is_ocaml(symbol->name) || span_starts_with(span_of(symbol->name), "OUTLINED_FUNCTION_"))
		return "it has a calling convention of its own";
	if (is_used_by_us(object, symbol) || (hook && hook->stand_in && !hook->is_seldom_replaced))
		return "tscprof itself calls it";
	return selection_symbol_refusal(symbol->entry, symbol->name);
}
