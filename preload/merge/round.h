/*
 * One round of merges, in steps that each take microseconds. It may be dropped after any of them,
 * or be killed at any point, and a later round does the rest. Only the owner of the merge log uses
 * it.
 */
#ifndef TSCPROF_MERGE_ROUND_H
#define TSCPROF_MERGE_ROUND_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

struct merge_round;

/* Returns NULL without memory. */
struct merge_round *round_create(struct trace_log *log);
void round_destroy(struct merge_round *round);

/* Returns false when nothing is left to do. */
bool round_step(struct merge_round *round);

/* Call it before giving up the log. Once another round has had that, this one cannot go on. */
void round_pause(struct merge_round *round);
bool round_was_overtaken(const struct merge_round *round);

#endif
