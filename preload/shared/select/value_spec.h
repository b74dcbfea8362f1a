/* The language of TSCPROF_ARGS: a list of PATTERN:argN and PATTERN:ret. */
#ifndef TSCPROF_SHARED_SELECT_VALUE_SPEC_H
#define TSCPROF_SHARED_SELECT_VALUE_SPEC_H

#include <stddef.h>
#include <stdint.h>

/* Returns a static description of the first fault, or NULL. */
const char *value_spec_check(const char *list);

/* Returns VALUE_SOURCE_NONE, VALUE_SOURCE_RETURN or the argument's number, with any type's bits. */
uint32_t value_spec_source(const char *list, const char *symbol, const char *object_path);

/* Writes the list's patterns as a pattern list. `patterns` has room for a copy of `list`. */
void value_spec_patterns(const char *list, char *patterns);

#endif
