/* Which functions to wrap. `user` is the object that refers to the name; it may be NULL. */
#ifndef TSCPROF_CHOOSE_SELECTION_H
#define TSCPROF_CHOOSE_SELECTION_H

#include "elf/object.h"
#include "shared/select/pattern.h"

/* Why no function of this name may be wrapped, or NULL. */
const char *selection_refusal(const char *name);
const char *selection_symbol_refusal(const Elf64_Sym *symbol, const char *name);

static inline bool selection_is_everything(const struct pattern *pattern)
{
	return pattern->is_everything && !pattern->library;
}

bool selection_asks_for_patch(const struct pattern *pattern, const struct object *object);

/* `definer` is NULL while it is unknown, and the answer is then "perhaps". */
bool selection_times(const struct object *user, const char *name, const struct object *definer);

/* Whether it may be timed, or has a hook. */
bool selection_concerns(const struct object *user, const char *name);

#endif
