/* Which functions to wrap. `user` is the object that refers to the name; it may be NULL. */
#ifndef TSCPROF_SELECTION_H
#define TSCPROF_SELECTION_H

#include "bind/object.h"

/* Why no function of this name may be wrapped, or NULL. */
const char *selection_refusal(const char *name);

/* `definer` is NULL while it is unknown, and the answer is then "perhaps". */
bool selection_times(const struct object *user, const char *name, const struct object *definer);

/* Whether it may be timed, or has a hook. */
bool selection_concerns(const struct object *user, const char *name);

#endif
