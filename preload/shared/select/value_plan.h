/* Which values are recorded of one function, and as what types. */
#ifndef TSCPROF_SHARED_SELECT_VALUE_PLAN_H
#define TSCPROF_SHARED_SELECT_VALUE_PLAN_H

#include "shared/select/value_spec.h"

struct value_plan {
	/* The arguments come first, and errno last. Otherwise they have the order of the list. */
	struct value_recipe recipes[TUPLE_MAX_FIELDS + 1];
	uint8_t argument_count;
	uint8_t count;
	struct value_recipe
		result; /* It tells whether a call failed, even if it is not recorded. */
};

#define VALUE_MAY_LACK_RESULT \
	"may have lost its result to the optimiser; ret with a type reads the register regardless"

/*
 * Why the item is left out of the function's plan, as far as its name and its file tell, in words
 * that follow that name. NULL if nothing stands in the way.
 */
const char *value_plan_obstacle(const struct value_item *item, const struct value_subject *subject);

/*
 * Returns the function's `value_source`, as in struct trace_definition. The plan is needed only if
 * that is a tuple.
 */
uint32_t value_plan_make(const char *list, struct value_subject subject, struct value_plan *plan);

#endif
