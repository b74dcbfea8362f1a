/*
 * Writes to the trace what became of each pattern, so that a report can account for those that show
 * no calls. Each object is described by the run's first process to load it. Under LOCK_BINDING.
 */
#ifndef TSCPROF_CHOOSE_CENSUS_H
#define TSCPROF_CHOOSE_CENSUS_H

#include "run/definition.h"

void census_add_definitions(struct object *object);

/* Call it after census_add_definitions() has seen all fresh objects. */
void census_add_nearest(struct object *object);

/* Adds a finding for each pattern that selects the name. */
void census_add(enum trace_finding_status status, struct object *definer, const char *name,
		const char *detail);

/* `definer` may be NULL. Does nothing for a name that only has a hook. */
void census_add_wrapped(const struct object *user, const char *name, struct object *definer);

/* `alias` is the function under whose name those calls are counted instead, or NULL. */
void census_add_missed_pointers(const struct object *user, const char *name, struct object *definer,
				const struct definition *alias);

/* Whether a pattern picks this function out: anything more particular than `*`. */
bool census_is_named(const char *name, const struct object *definer);

#endif
