#include "bind/calls.h"
#include "bind/definitions.h"
#include "choose/selection.h"
#include "patch/patches.h"
#include "record/hook.h"

uintptr_t calls_wrap(const struct object *user, const char *name, uintptr_t target)
{
	if (!target || wrapper_of_stub(target))
		return target;

	struct object *definer = definitions_definer(target);
	bool is_timed =
		selection_times(user, name, definer) && !patches_cover(definer, name, target);

	if (!is_timed && !hook_of(name, definer))
		return target;

	struct bound_definition *entry = definitions_find(target, name, definer);
	const struct wrapper *wrapper =
		entry ? definitions_wrapper(entry, is_timed ? ROLE_TIMED : ROLE_HOOK_ONLY) : NULL;

	return wrapper ? wrapper_stub(wrapper) : target;
}
