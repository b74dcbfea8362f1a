/* The types of the arguments and results of common functions of libc and libm. */
#ifndef TSCPROF_SHARED_SELECT_PROTOTYPES_H
#define TSCPROF_SHARED_SELECT_PROTOTYPES_H

#include "shared/select/value_spec.h"

/*
 * Takes the recipe's source for a place in the prototype, and gives it that type and register.
 * Returns false if the type is unknown.
 */
bool prototype_apply(const char *symbol, struct value_recipe *recipe);

/* Whether a value of glibc's that has no type here is unlikely to be an integer. */
bool prototype_denies_integer(const char *symbol, const char *object_path, unsigned source);

/* Whether errno is known to say why it returned -1 or NULL. */
bool prototype_sets_errno(const char *symbol);

#endif
