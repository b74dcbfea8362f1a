#include "choose/selection.h"
#include "elf/objects.h"
#include "record/hook.h"
#include "run/run.h"
#include <string.h>

#define OWN_CONVENTION "it has a calling convention of its own"
#define READS_CALLER "it identifies its caller by the return address"
#define LOADER_PLUMBING "it is part of the loader"

#define EXACT(name) name, sizeof(name)
#define PREFIX(name) name, sizeof(name) - 1

static const struct {
	const char *name;
	size_t compared_bytes;
	const char *reason;
} refusals[] = {
	{ EXACT("mcount"), READS_CALLER },
	{ EXACT("_mcount"), READS_CALLER },
	{ EXACT("__fentry__"), READS_CALLER },
	{ PREFIX("__sanitizer_cov_"), READS_CALLER },
	{ EXACT("__gmon_start__"), LOADER_PLUMBING },
	{ PREFIX("__tls_get_addr"), LOADER_PLUMBING },
	{ PREFIX("_dl_"), LOADER_PLUMBING },
	{ PREFIX("__tunable_"), LOADER_PLUMBING },
	{ PREFIX("__morestack"), OWN_CONVENTION },
	{ PREFIX("_ZGV"), OWN_CONVENTION },
	{ PREFIX("__regcall"), OWN_CONVENTION },
	{ PREFIX("__svml_"), OWN_CONVENTION },
	{ PREFIX("__x86_indirect_"), OWN_CONVENTION },
	{ PREFIX("__x86_return_thunk"), OWN_CONVENTION },
	{ PREFIX("__llvm_retpoline"), OWN_CONVENTION },
};

const char *selection_refusal(const char *name)
{
	if ((name[0] != '_' && name[0] != 'm') || (name[1] == 'Z' && name[2] != 'G'))
		return NULL;
	for (size_t i = 0; i < sizeof(refusals) / sizeof(*refusals); i++)
		if (name[1] == refusals[i].name[1] &&
		    strncmp(name, refusals[i].name, refusals[i].compared_bytes) == 0)
			return refusals[i].reason;
	return NULL;
}

const char *selection_symbol_refusal(const Elf64_Sym *symbol, const char *name)
{
	return symbol->st_other & ARCH_FOREIGN_CONVENTION ? OWN_CONVENTION
							  : selection_refusal(name);
}

bool selection_asks_for_patch(const struct pattern *pattern, const struct object *object)
{
	return pattern_asks_for_patch(pattern, object->path, object->is_executable);
}

bool selection_times(const struct object *user, const char *name, const struct object *definer)
{
	const char *path = definer ? definer->path : NULL;

	if (run.patterns.selects)
		return pattern_list_next_match(&run.patterns, NULL, name, path) &&
		       !selection_refusal(name);
	return user && user->is_executable && definer != user &&
	       !pattern_is_start_up_plumbing(name) &&
	       !pattern_list_excludes(&run.patterns, name, path) && !selection_refusal(name);
}

bool selection_concerns(const struct object *user, const char *name)
{
	return selection_times(user, name, NULL) || hook_find(name);
}
