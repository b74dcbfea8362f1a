/* Finds the members of the list of values: see value_spec.h. */
#ifndef TSCPROF_TOOLS_TSCPROF_RESOLVE_VALUES_H
#define TSCPROF_TOOLS_TSCPROF_RESOLVE_VALUES_H

#include "base/array.h"
#include <stdbool.h>
#include <stdio.h>

/* Whether debug information could add anything to the list. */
bool resolve_values_is_needed(const char *list);

/* Writes the list with its members, from these files and any that it names. Faults go to stderr. */
void resolve_values(const char *list, const string_array *loaded_paths, FILE *out);

#endif
