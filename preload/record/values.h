/* Reads a call's values, and notes them as a tuple. Nothing here faults, or changes errno. */
#ifndef TSCPROF_RECORD_VALUES_H
#define TSCPROF_RECORD_VALUES_H

#include "record/recorder.h"
#include "shared/select/value_plan.h"

/*
 * Call it just before the entry or exit is appended. Its time is owed, and left to be settled.
 * Returns false if other events may have come in between.
 */
bool values_append(const struct value_plan *plan, const struct probe_frame *frame,
		   enum call_side side);

#endif
