/* Translates a trace's tuples into the registry's values. */
#ifndef TSCPROF_TOOLS_TALLY_VALUES_H
#define TSCPROF_TOOLS_TALLY_VALUES_H

#include "profile/value.h"
#include "tally/translation.h"
#include "trace/results.h"

/* Returns NULL for NULL, and for a tuple that has no sound field. */
const struct value *values_of_tuple(struct translation *translation,
				    const struct trace_tuple *tuple);

/* What the calls on a value's path have in common. */
const struct value *values_of_path(struct translation *translation,
				   const struct thread_results *results,
				   const struct trace_path *path,
				   const struct definition *definition);

/* What the run's list calls the function's first value. */
const char *values_label(struct translation *translation, const struct definition *definition);

#endif
