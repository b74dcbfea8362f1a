/* Translates a trace's stacks. */
#ifndef TSCPROF_TOOLS_TALLY_STACKS_H
#define TSCPROF_TOOLS_TALLY_STACKS_H

#include "profile/stack.h"
#include "tally/translation.h"

/*
 * The whole stack of a call from this site, with the stack of this number around it. That may be 0
 * or name nothing. Then it gives NULL, or a cut stack if the call should have had one.
 */
const struct stack *stack_of_call(struct translation *translation, const struct catalog *catalog,
				  const struct trace_site *record, const struct site *site,
				  uint64_t number);

#endif
