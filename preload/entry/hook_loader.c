/* Hooks for the functions of <dlfcn.h>. */
#include "bind/loader.h"
#include "bind/pointers.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "elf/return_site.h"
#include "entry/hooks.h"
#include "record/site.h"
#include "run/run.h"
#include <dlfcn.h>
#include <link.h>

typedef uintptr_t loader_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Makes the call so that the loader takes it for one from the caller's own object. */
static uintptr_t call_as(uintptr_t caller, const struct definition *definition, uintptr_t first,
			 uintptr_t second, uintptr_t third)
{
	const struct object *object = objects_find_readable_code(caller);
	/* The loader, too, takes generated code for the executable's. */
	uintptr_t found = arch_can_return_elsewhere()
				  ? return_site_find(object ? object : objects_first())
				  : 0;

	if (!found)
		return ((loader_function *)definition->address)(first, second, third, 0);
	return arch_call_from(first, second, third, definition->address, found);
}

static enum hook_verdict verdict_for_caller_reader(const struct probe_frame *frame,
						   enum hook_verdict usual)
{
	const struct object *caller =
		objects_find_code(site_true_caller(arch_return_address(frame)));

	return caller && arch_can_return_elsewhere() ? usual : HOOK_MUST_BYPASS;
}

/* The default selection has no interest in the calls of a library. */
enum hook_verdict hook_before_dlopen(const struct probe_frame *frame)
{
	return verdict_for_caller_reader(frame, run.patterns.selects ? HOOK_MUST_REPLACE
								     : HOOK_MAY_BYPASS);
}

enum hook_verdict hook_before_dlmopen(const struct probe_frame *frame)
{
	run_count_loss(LOSS_NAMESPACES, (Lmid_t)arch_argument(frame, 1) != LM_ID_BASE);
	return hook_before_dlopen(frame);
}

uintptr_t hook_dlopen(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
		      uintptr_t caller, const struct definition *definition)
{
	uintptr_t handle = call_as(caller, definition, first, second, third);

	(void)fourth;
	/* An interposer may return a handle of its own making. */
	if (handle && definition->definer && object_is_glibc(definition->definer))
		loader_object_is_open((uintptr_t)((const struct link_map *)handle)->l_ld);
	return handle;
}

static bool depends_on_caller(uintptr_t handle)
{
	return (void *)handle == RTLD_DEFAULT || (void *)handle == RTLD_NEXT;
}

static bool needs_wrapping(uintptr_t handle, const char *name, uintptr_t caller)
{
	if (!depends_on_caller(handle))
		return true;

	const struct object *user = objects_find_code(caller);

	/* An interposer is finding the next in its chain: the call was counted when it came in. */
	if (user && (void *)handle == RTLD_NEXT && dynamic_find_function(&user->dynamic, name, 0))
		return false;
	return selection_concerns(user, name) || pointers_may_have_moved(name);
}

enum hook_verdict hook_before_dlsym(const struct probe_frame *frame)
{
	uintptr_t handle = arch_argument(frame, 1);
	const char *name = (const char *)arch_argument(frame, 2);

	if (!depends_on_caller(handle))
		return HOOK_MUST_REPLACE;

	bool wraps = needs_wrapping(handle, name, site_true_caller(arch_return_address(frame)));
	enum hook_verdict verdict =
		verdict_for_caller_reader(frame, wraps ? HOOK_MUST_REPLACE : HOOK_MAY_BYPASS);

	if (wraps && verdict == HOOK_MUST_BYPASS && selection_times(NULL, name, NULL))
		run_count_loss(LOSS_SLOTS, 1);
	return verdict;
}

uintptr_t hook_dlsym(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
		     uintptr_t caller, const struct definition *definition)
{
	const char *name = (const char *)second;
	uintptr_t address =
		depends_on_caller(first)
			? call_as(caller, definition, first, second, third)
			: ((loader_function *)definition->address)(first, second, third, fourth);

	if (!address || !needs_wrapping(first, name, caller))
		return address;
	return loader_wrap_lookup(caller, name, address);
}

/* What the program would have had in hand, had it been given none of our addresses. */
static uintptr_t real_address(uintptr_t address)
{
	const struct wrapper *wrapper = wrapper_of_stub(address);
	const struct site *site = site_of_stub(address);

	if (wrapper && wrapper->definition)
		return wrapper->definition->address + (address - wrapper_stub(wrapper));
	return site && site->return_address ? site->return_address : address;
}

enum hook_verdict hook_before_dladdr(const struct probe_frame *frame)
{
	uintptr_t address = arch_argument(frame, 1);

	return real_address(address) != address ? HOOK_MUST_REPLACE : HOOK_MAY_BYPASS;
}

uintptr_t hook_dladdr(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
		      uintptr_t caller, const struct definition *definition)
{
	Dl_info *info = (Dl_info *)second;
	int found = (int)((loader_function *)definition->address)(real_address(first), second,
								  third, fourth);

	(void)caller;
	if (found && wrapper_of_stub(first) && (uintptr_t)info->dli_saddr == real_address(first))
		info->dli_saddr = (void *)first;
	return (uintptr_t)found;
}
